import pytest

from eigen_ray import EigenRayError
from eigen_ray.schema import Schema


def load(tmp_path, text):
    path = tmp_path / "type.yaml"
    path.write_text(text, "utf-8-sig")
    return Schema.from_file(path)


def test_a_schema_as_people_type_it(tmp_path):
    schema = load(
        tmp_path,
        "name: 2024\r\nlocale: fr-FR\r\nfields:\r\n  no: identifier\r\n"
        "  note: {type: text, many: yes}\r\ntables:\r\n",
    )
    assert (schema.name, schema.locale, schema.tables) == ("2024", "fr_FR", {})
    assert schema.fields["no"].type == "identifier"
    assert schema.fields["note"].many


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("name: a\nfields: {total: money}", "fields.total.type.*'amount'"),
        ("name: a\nfeilds: {total: amount}", "feilds: unknown key"),
        ("name: a\nlocale: zz_ZZ\nfields: {a: text}", "unknown locale 'zz_ZZ'"),
        ("name: a\nfields:\n  a: text\n  a: date", "'a' appears twice"),
        ("name: a\nfields:\n\ta: text", "line 3"),
        ("name: a", "nothing to extract"),
    ],
)
def test_a_bad_schema_gets_one_line_naming_the_fault(tmp_path, text, complaint):
    with pytest.raises(EigenRayError, match=complaint) as raised:
        load(tmp_path, text)
    assert "\n" not in str(raised.value)
