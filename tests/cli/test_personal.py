"""Which columns are taken for personal data. The expected kinds are model-labelled."""
import json
import random

import generated
import pytest
from secret_values import iban, with_check_digit

rng = random.Random(7)
ROWS = 60


def digits(count):
    return "".join(rng.choices("0123456789", k=count))


def card():
    return with_check_digit("4" + digits(14))


def word():
    return "Zq" + "".join(rng.choices("bcdfghklm", k=6))


def grouped(text, separator=" "):
    return separator.join(text[at:at + 4] for at in range(0, len(text), 4))


def once(value, others=word):
    return lambda n: value if n == 41 else others()


def among(*values):
    return lambda n: values[n % len(values)]


# By a word of the kind: a column's name, and its value in row n.
PERSONAL = {
    "e-mail": [
        ("col", once("ann@example.org")), ("note", once("wrote to müller@bücher.example, twice")),
        ("amount", once("ann@example.org", lambda: digits(3).lstrip("0"))),
        ("E-Mail", lambda n: word())],
    "card": [
        ("col", lambda n: card()), ("note", once(f"paid with {grouped(card())} 12/29, thanks")),
        ("ref", once(grouped(card(), "-"))), ("col", lambda n: card() + ".0"),
        ("col", lambda n: card() if n % 2 else "4" + digits(15)),
        ("note", once("amex 3782 822463 10005")), ("CardNumber", lambda n: "1" + digits(13))],
    "IBAN": [("col", once(f"to {grouped(iban(digits(18)))}."))],
    "phone": [
        ("work_phone", lambda n: f"212-889-{digits(4)} ext. 08"),
        ("TELNO", lambda n: "06" + digits(8)),
        ("col", lambda n: f"+33.6.21.69.50.{digits(2)}"), ("col", lambda n: "06" + digits(8)),
        ("col", lambda n: f"07700 9{digits(5)}"), ("col", lambda n: f"030/{digits(7)}"),
        ("col", lambda n: f"+49 (0)30 {digits(7)}"), ("col", lambda n: f"0049 30 {digits(7)}"),
        ("col", lambda n: f"+4930{digits(7)}"), ("note", once("call (212) 889-1442 after six")),
        ("homephone", lambda n: "5" + digits(6)), ("Teléfono", lambda n: "6" + digits(8)),
        ("order_phone_no", lambda n: f"212-889-{digits(4)}"), ("order", once("call 212-889-1442")),
        ("Handy", lambda n: "17" + digits(8)), ("numero_telefono", lambda n: "3" + digits(9))],
    "national": [
        ("col", lambda n: f"1{digits(2)}-45-1{digits(3)}"),
        ("soc_sec_id", lambda n: "1" + digits(6)),
        ("col", lambda n: f"QQ{digits(6)}C"), ("col", lambda n: f"RSSMRA85T10A{digits(3)}S"),
        ("col", lambda n: f"{10000000 + n}{'TRWAGMYFPDXBNJZSQVHLCKE'[(10000000 + n) % 23]}"),
        ("PassportNo", lambda n: "C" + digits(7)), ("tax_id", lambda n: "1" + digits(8)),
        ("Steuernummer", lambda n: "1" + digits(10))],
    "passwords": [
        ("password", lambda n: word()), ("PasswordHash", lambda n: word()),
        ("mot_de_passe", lambda n: word()), ("api_token", lambda n: word()),
        ("pin", lambda n: "0" + digits(3)), ("token", lambda n: word()),
        ("col", lambda n: "$2b$12$" + word() * 6),
        ("col", lambda n: f"{rng.getrandbits(256):064x}")],
    "IP": [("col", lambda n: f"192.168.{n}.7"), ("col", lambda n: f"2001:db8::{n:x}"),
           ("client_ip", lambda n: f"1.2.3.{n}")],
    "birth": [(name, lambda n: f"19{n + 30}-03-14") for name in (
        "DOB", "date_of_birth", "Geburtsdatum", "date_de_naissance", "fecha_nacimiento",
        "born_on")],
    "street": [
        ("col", lambda n: f"{n + 1} {word()} Road"), ("col", lambda n: f"{word()}straße {n + 1}"),
        ("col", lambda n: f"{n + 1} rue {word()}"), ("col", lambda n: f"Via {word()} {n + 1}"),
        ("AddressLine1", lambda n: word()), ("Straße", lambda n: word())],
    "names": [
        *[(name, lambda n: word()) for name in (
            "first_name", "SURNAME", "Nachname", "Prénom", "apellido", "customer_name",
            "nom_du_client", "Kundenname")],
        ("col", lambda n: f"{rng.choice(['Anna', 'José', 'Pierre'])} {word()}"),
        ("col", lambda n: f"{word()}, {rng.choice(['Mary', 'Jürgen'])}"),
        ("patient", lambda n: f"{word()} {word()}")],
}

HARMLESS = [
    ("automobile_price_yen", lambda n: "2" + digits(6)),
    ("iphone_revenue", lambda n: "9" + digits(7)),
    ("mobile_revenue", lambda n: "9" + digits(7)), ("headphones", lambda n: "1" + digits(7)),
    ("cell_area", lambda n: "1" + digits(6)), ("tin_production", lambda n: "1" + digits(6)),
    ("phone_type", among("cell", "home")), ("has_phone", among("yes", "no")),
    ("AddressID", lambda n: n), ("email_count", lambda n: n), ("token_count", lambda n: 1000 + n),
    ("card_type", among("Visa", "Amex")), ("discard_ref", lambda n: "1" + digits(15)),
    ("order_no", lambda n: "4" + digits(15)), ("stamp", lambda n: "17" + digits(11)),
    ("ratio", lambda n: "0." + card()), ("tax", lambda n: "1" + digits(5)),
    ("sku", lambda n: "01" + digits(8)), ("version", lambda n: f"10.0.{n}.2"),
    ("col", lambda n: f"1.2.{n % 9}.0"), ("col", lambda n: f"+{n}.{digits(6)}, -2.{digits(6)}"),
    ("col", lambda n: f"0{n % 9 + 1}.03.2021 or later"), ("col", lambda n: f"logo{n}@2x.png"),
    ("col", lambda n: f"lib@1.{n}.3"), ("commit", lambda n: f"{rng.getrandbits(160):040x}"),
    ("product_name", lambda n: f"{word()} {word()}"), ("file_name", lambda n: word()),
    ("name", lambda n: f"John {word()} Airport"), ("birth_weight", lambda n: 3000 + n),
    ("city", among("Victoria", "Leeds", "York", "Bonn", "Paris", "Lyon")),
    ("col", lambda n: f"Road-{n} Black, 44"), ("shipping", lambda n: word()),
    ("part_no", lambda n: f"2{digits(2)}-{digits(3)}-{digits(4)}"),
    ("amount", lambda n: f"+1{digits(2)} {digits(3)} {digits(3)}"),
    ("token", among("BTC", "ETH")), ("pin", lambda n: f"GPIO{n}"), ("salt", among("low", "high")),
]


def test_each_kind_is_found_and_nothing_else(assay):
    cases = [(kind, *case) for kind, listed in [*PERSONAL.items(), (None, HARMLESS)]
             for case in listed]
    for number, (_, name, make) in enumerate(cases):
        assay.write(f"in/t{number}.csv", generated.as_csv([{name: make(n)} for n in range(ROWS)]))
    assay("import", "in", "--header")
    found = dict(assay.sql("SELECT dataset, personal FROM assay_column JOIN assay_snapshots"
                           " USING (snapshot_id)"))
    assert [(name, make(41), found[f"t{number}"]) for number, (kind, name, make) in enumerate(cases)
            if (kind not in found[f"t{number}"] if kind else found[f"t{number}"])] == []


def two_words(_):
    return f"{word()} {word()}"


@pytest.mark.parametrize("dataset, columns, expected", [
    ("customers", {"name": lambda n: word()}, ["name"]),
    ("t", {"name": lambda n: word()}, []),
    ("t", {"name": lambda n: word(), "Gender": among("f", "m")}, ["name"]),
    ("t", {"name": two_words}, ["name"]),
    ("products", {"name": two_words, "gender": among("f", "m")}, []),
    ("cities", {"name": among("Victoria", "Charlotte", "Nancy", "Bonn", "Lyon")}, []),
    ("teams", {"name": lambda n: f"Anna {word()}"}, ["name"]),
    ("t", {"First": lambda n: word(), "Last": lambda n: word()}, ["First", "Last"]),
    ("t", {"first": lambda n: word(), "second": lambda n: word()}, []),
    ("t", {"first": lambda n: n, "last": lambda n: f"A{n}"}, []),
])
def test_the_table_tells_whether_a_bare_name_is_a_person_s(assay, dataset, columns, expected):
    assay.profile(generated.as_csv([{"id": n} | {name: make(n) for name, make in columns.items()}
                                    for n in range(9)]), "--as", dataset)
    assert [name for (name,) in assay.sql("SELECT name FROM assay_column WHERE personal <> ''")
            ] == expected


def test_one_card_among_many_values_is_found_even_when_they_spill(assay):
    notes = [f"parcel {n} left at door {n * 7}" for n in range(150_000)]
    notes[99_000] += f", paid with {card()}"
    assay.column(notes, "--memory", "16M")
    assert assay.value("SELECT personal FROM assay_column WHERE name = 'v'") == "card numbers"


@pytest.mark.parametrize("folder", ["nycflights13", "dependencies"])
def test_no_column_is_personal_in_tables_without_people(assay, shared, folder):
    assay("profile", shared / "data" / folder, "--no-rows")
    masked = assay("export", "json")
    assert not masked.stderr and masked.stdout == assay("export", "json", "--show-personal").stdout
    assert sum(len(column["values"]) for load in json.loads(masked.stdout)["datasets"]
               for column in load["columns"]) == assay.value("SELECT count(*) FROM assay_values")
