"""Words as they are compared."""

import unicodedata


def plain(text: str) -> str:
    """In lower case and without accents, which OCR and capitals often lose.

    >>> plain("Échéance")
    'echeance'
    """
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.replace("º", "°").casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
