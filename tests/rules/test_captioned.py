from tests.support.pages import rule_page

PAGE = rule_page("""
    Date:20/03/2024    Client: Amber Gate    Ref    AB-12
    Issued         Échéance       Paid
    01/03/2024     31/03/2024     no
    Item           Qty    Price     Sum
    green tea        2     2.00    4.00
    a long name      1   100.00  100.00
    VAT 20%                 EUR   20.80
""")


def test_a_value_follows_its_caption_unless_another_caption_comes_first():
    def after(caption, kind):
        return PAGE.value_after(PAGE.one_of(caption), kind).texts

    assert after("date", "date") == ["Date:20/03/2024"]
    assert after("client", "text") == ["Amber", "Gate"]
    assert after("ref", "identifier") == ["AB-12"]
    assert after("vat", "amount") == ["20.80"]
    assert after("item", "amount") == after("issued", "date") == []


def test_a_value_under_a_caption_is_in_the_nearest_cell():
    assert PAGE.value_under(PAGE.one_of("echeance"), "date").texts == ["31/03/2024"]
    assert PAGE.value_under(PAGE.one_of("paid"), "date").texts == []
    assert PAGE.value_under(PAGE.one_of("item")).texts == ["green", "tea"]


def test_the_largest_amount_and_the_last_of_each_line():
    body = PAGE.between(PAGE.one_of("sum"), PAGE.one_of("vat")) & PAGE.typed("amount")
    assert PAGE.largest(body).texts == ["100.00", "100.00"]
    assert body.last_of_lines().texts == ["4.00", "100.00"]
    assert not PAGE.largest(~PAGE.words)


def test_a_column_holds_whole_cells_however_wide():
    body = PAGE.before(PAGE.one_of("vat"))
    assert (
        " ".join((PAGE.column_under(PAGE.one_of("item")) & body).texts) == "green tea a long name"
    )
    assert (PAGE.column_under(PAGE.one_of("price")) & body).texts == ["2.00", "100.00"]
    assert not PAGE.column_under(PAGE.one_of("nothing"))
