"""What each rule counts, and which rows it names."""
import csv
import datetime
import random

import pytest

TABLE = """\
id,shop,status,qty,price,day,shipped,sku,gift
1,a,new,1,1.50,2027-01-01,2027-01-02,SKU-00001,true
2,a,paid,500,0.10,2027-01-02,2027-01-01,SKU-00002,false
2,b,Paid,501,0.20,2027-01-04,,SKU-3,true
4,b,,0,19.99,2027-01-03,2027-01-03,SKU-00004 ,
,b," ",,,,2027-01-09,,false
,,new,7,1.5,2027-01-05,2027-01-05,SKU-0000Ã©,true
"""


def failing_rows(assay, rule, *arguments, exit=1):
    [finding] = assay.check(rule, "--failed-rows", "failed.csv", *arguments, exit=exit)
    with open(assay.folder / "failed.csv", encoding="utf-8", newline="") as file:
        return finding, [int(line["row"]) for line in csv.DictReader(file)]


ROW_RULES = [
    ('not_null("id", OPTIONS)', [5, 6]),
    ('not_null("SKU", OPTIONS)', [5]),
    ('unique("id", OPTIONS)', [3]),
    ('unique("price", OPTIONS)', [6]),
    ('unique({ "id", "shop" }, OPTIONS)', []),
    ('unique({ "status", "gift" }, OPTIONS)', [6]),
    ('one_of("status", { "new", "paid" }, OPTIONS)', [3, 5]),
    ('one_of("price", { 1.5, "0.1", 0.2 }, OPTIONS)', [4]),
    ('one_of("gift", { true }, OPTIONS)', [2, 5]),
    ('one_of("day", { "2027-01-01", "2027-01-02", "never" }, OPTIONS)', [3, 4, 6]),
    ('none_of("qty", { 0, 501 }, OPTIONS)', [3, 4]),
    ('between("qty", 1, 500, OPTIONS)', [3, 4]),
    ('between("qty", nil, 7, OPTIONS)', [2, 3]),
    ('between("qty", 0.5, nil, OPTIONS)', [4]),
    ('between("price", 0.1, 19.99, OPTIONS)', []),
    ('between("day", "2027-01-02", "2027-01-04", OPTIONS)', [1, 6]),
    ('between("shop", "b", "z", OPTIONS)', [1, 2]),
    (r'matches("sku", [[SKU-\d{5}]], OPTIONS)', [3, 4, 6]),
    (r'matches("price", [[\d+\.\d\d]], OPTIONS)', [6]),
    ('matches("status", "p|paid|new", OPTIONS)', [3, 5]),
    ('length("sku", 9, 9, OPTIONS)', [3, 4, 6]),
    ('length("qty", nil, 2, OPTIONS)', [2, 3]),
    ('not_blank("status", OPTIONS)', [5]),
    ('trimmed("sku", OPTIONS)', [4]),
    ('not_garbled("sku", OPTIONS)', [6]),
    ('fits("qty", OPTIONS)', []),
    ('increasing("day", OPTIONS)', [4]),
    ('increasing("id", OPTIONS)', []),
    ('determines("shop", "gift", OPTIONS)', [2, 5]),
    ('determines("sku", { "qty", "day" }, OPTIONS)', []),
    ('references("qty", "t", "id", OPTIONS)', [2, 3, 4, 6]),
    ('references("shipped", "t", "day", OPTIONS)', [5]),
    ('references({ "shop", "shipped" }, "t", { "shop", "day" }, OPTIONS)', [5]),
    ('each_value("qty", "odd", function(n) return n % 2 == 1 end, OPTIONS)', [2, 4]),
    ('each_value("price", "text", function(_, text) return text ~= "1.5" end, OPTIONS)', [1, 6]),
    ('each_row("in order", "shipped >= day -- a comment", OPTIONS)', [2]),
    ('each_row("exact", "decimal_compare(decimal_add(price, 0.1), 0.3) <> 0", OPTIONS)', [3]),
    ('no_duplicates(OPTIONS)', []),
]


@pytest.mark.parametrize("options", ["{}", '{ where = "1" }'], ids=["profile", "rows"])
@pytest.mark.parametrize("rule, rows", ROW_RULES)
def test_a_rule_names_its_failing_rows(assay, rule, rows, options):
    assay.profile(TABLE)
    finding, failed = failing_rows(assay, "t:" + rule.replace("OPTIONS", options), exit=bool(rows))
    assert (failed, finding["failed_count"], finding["passed"]) == (rows, len(rows), not rows)


@pytest.mark.parametrize("rule, rows", [
    ('t:not_null("id", { where = "shop = \'b\'" })', [5]),
    ('t:unique("status", { by = "shop" })', []),
    ('t:unique("gift", { by = "qty" })', []),
    ('t:increasing("id", { strictly = true })', [3]),
    ('t:increasing("qty", { by = "shop" })', [4]),
    ('t:references("id", "t", nil, { parent_where = "shop = \'a\'" })', [4]),
    ('t:between("qty", 2, 500, { by = "shop", allow = 1 })', [3, 4]),
    ('t:between("qty", 2, 500, { by = "shop", allow = "50%" })', [3, 4]),
    ('t:between("qty", 2, 500, { by = "shop", allow = 2 })', []),
    ('t:not_null("id", { allow = 2 })', []),
    ('t:not_null("id", { allow = "33.4%" })', []),
    ('t:not_null("id", { allow = "33.3%" })', [5, 6]),
    ('t:not_null("id", { allow = "50%", where = "id IS NULL OR id = 2" })', []),
])
def test_where_by_and_allow_change_what_fails(assay, rule, rows):
    assay.profile(TABLE)
    assert failing_rows(assay, rule, exit=bool(rows))[1] == rows


@pytest.mark.parametrize("rule, count", [
    ('between("v", 0, 99)', 1), ('one_of("v", all)', 1), ('none_of("v", { -1 })', 1),
    ('matches("v", ".*")', 1), ('length("v", 1, 9)', 1), ('not_blank "v"', 1), ('fits "v"', 1),
    ('unique "v"', 1), ('increasing "v"', 1), ('references("v", "t")', 1),
    ('each_value("v", "any", function(n) return n >= 0 end)', 1), ('each_row("any", "v >= 0")', 1),
    ('each_row("other", "id >= 0")', 0), ('not_null("v", { allow = 2 })', 2),
])
def test_an_invalid_value_fails_every_rule_on_values_and_a_null_none(assay, rule, count):
    assay.column([*map(str, range(40)), "two", None, "N/A"])
    rules = "local all = {} for i = 0, 39 do all[i + 1] = i end t:" + rule
    assert assay.check(rules, exit=count == 1)[0]["failed_count"] == count


BIG = "12345678901234567890123456789012345678"


@pytest.mark.parametrize("where", ["", ', { where = "1" }'])
@pytest.mark.parametrize("values, rule, count", [
    ([BIG, BIG[:-1] + "9"], f'between("v", 0, "{BIG}"%s)', 1),
    ([BIG, BIG[:-1] + "9"], f'one_of("v", {{ "{BIG}" }}%s)', 1),
    ([BIG, BIG[:-1] + "9"], 'unique("v"%s)', 0),
    ([BIG[:-1] + "9", BIG], 'increasing("v"%s)', 1),
    ([BIG, BIG[:-1] + "9"], f'each_row("x", "decimal_compare(v, \'{BIG}\') <= 0"%s)', 1),
    (["9007199254740993", "9007199254740992"], 'between("v", nil, 9007199254740992%s)', 1),
    (["0.3", "0.30000000000000000001"], 'between("v", 0, 0.3%s)', 1),
    (["1.234,5", "2,5"], 'between("v", 2.5, 1234.5%s)', 0),
    (["$1,200.00", "($3.00)"], 'one_of("v", { 1200, -3 }%s)', 0),
    (["1e3", "inf", "-inf"], 'between("v", 0, 1000%s)', 2),
    (["31/01/2027", "01/02/2027"], 'between("v", "2027-01-01", "2027-01-31"%s)', 1),
    (["2027-01-31 23:59:59", "2027-02-01 00:00:00"], 'between("v", nil, "2027-01-31"%s)', 1),
    (["2027-01-01T01:00+02:00", "2027-01-01T01:00Z"], 'between("v", "2027-01-01", nil%s)', 1),
    (["9:30 PM", "08:00"], 'between("v", "08:00", "17:00"%s)', 1),
    (["9", "10", "junk", "more junk"], 'between("v", 1, 10%s)', 2),
    (["007", "7", "8"], 'one_of("v", { "007" }%s)', 2),
    (["é", "ab"], 'matches("v", "."%s)', 1),
    (["a\n", "a"], 'matches("v", "a"%s)', 1),
    ([None, None], 'between("v", 1, 2%s)', 0),
])
def test_values_are_compared_exactly_and_by_meaning(assay, values, rule, count, where):
    assay.column(values)
    assert assay.check("t:" + rule % where, exit=bool(count))[0]["failed_count"] == count


@pytest.mark.parametrize("compare, counts", [("value", [1, 1, 0]), ("ignore-case", [0, 1, 1]),
                                             ("text", [1, 0, 0])])
def test_rules_follow_the_dataset_s_equality(assay, compare, counts):
    assay.profile("a,n\nÉté,1.0\néTÉ,1.00\n", "--compare", compare)
    found = assay.check('t:one_of("a", { "Été" }) t:unique "n" t:unique "a"', exit=1)
    assert [finding["failed_count"] for finding in found] == counts


@pytest.mark.parametrize("seed", range(8))
def test_rules_agree_with_plain_python(assay, seed):
    rng = random.Random(seed)
    spread = rng.choice([5, 300, 5000])
    rows = [[rng.choice([None, *[rng.randrange(spread)] * 9]) for _ in range(3)]
            for _ in range(rng.choice([50, 4000]))]
    rows = [row for row in rows if row != [None] * 3]  # The reader ignores such a line.
    spell = {None: ""}
    assay.profile("a,b,c\n" + "".join(
        ",".join(spell.get(v, rng.choice(["%s", "%s.0"]) % v) for v in row) + "\n" for row in rows))
    a, b, _ = zip(*rows)
    pairs = [tuple(row[:2]) for row in rows if None not in row[:2]]
    parents = {tuple(row[1:]) for row in rows}
    set_b = set(b)
    known = [v for v in a if v is not None]
    commonest = {}
    for pair in set(pairs):
        commonest[pair[0]] = max(commonest.get(pair[0], 0), pairs.count(pair))
    expected = {
        'unique "a"': len(known) - len(set(known)),
        'unique { "a", "b" }': len(pairs) - len(set(pairs)),
        'determines("a", "b")': len(pairs) - sum(commonest.values()),
        'references("a", "t", "b")': sum(v not in set_b for v in known),
        'references({ "a", "b" }, "t", { "b", "c" })':
            sum(pair not in parents for pair in pairs),
        f'between("a", 1, {spread - 3})': sum(not 1 <= v <= spread - 3 for v in known),
        'increasing "a"': sum(y < x for x, y in zip(known, known[1:])),
        'each_value("a", "even", function(v) return v % 2 == 0 end)': sum(v % 2 for v in known),
        'each_row("less", "a < b")': sum(x >= y for x, y in pairs),
        'each_row("small", "a < 3", { where = "b > 1" })': sum(x >= 3 and y > 1 for x, y in pairs),
        "no_duplicates()": len(rows) - len(set(map(tuple, rows))),
    }
    for threads in (1, 3):
        found = assay.check("\n".join("t:" + rule for rule in expected), "--threads", threads,
                            exit=1)
        assert dict(zip(expected, (finding["failed_count"] for finding in found))) == expected


def verdict(assay, rule, passes, *arguments):
    finding = assay.check(rule, *arguments, exit=not passes)[-1]
    assert finding["passed"] == passes
    return finding["message"]


@pytest.mark.parametrize("rule, passes, says", [
    ("row_count { min = 6, max = 6 }", True, "row_count is 6"),
    ("row_count { min = 7 }", False, "below 7"),
    ("row_count { min = 7, allow = 1 }", True, ""),
    ('row_count { max = 2, where = "gift" }', False, "is 3, above 2"),
    ('row_count { min = 1, where = "qty > 999" }', False, "is 0"),
    ('row_count { min = 2, by = "shop" }', False, "1 group of shop: null (row_count is 1"),
    ('row_count { max_change = "1%" }', True, "no baseline"),
    ('statistic("price", "sum", { min = 23.29, max = "23.29" })', True, "23.29"),
    ('statistic("price", "sum", { max = 1.6, by = "shop" })', False, "b (sum is 20.19"),
    ('statistic("qty", "mean", { min = 250.5, max = 250.5, where = "shop = \'a\'" })', True, ""),
    ('statistic("qty", "median", { min = 8, by = "shop" })', False, "null (median is 7"),
    ('statistic("day", "max", { max = "2027-01-04" })', False, "max is 2027-01-05"),
    ('statistic("id", "null_share", { max = "33%" })', False, "above 33%"),
    ('statistic("id", "null_share", { max = "34%" })', True, ""),
    ('statistic("sku", "mean", { max = 1 })', False, "has no mean"),
    ('statistic("duplicate_rows", { max = 0 })', True, ""),
    ('same_count "t"', True, "as in t@1"),
    ('same_count("t", { other_where = "gift" })', False, "6, but 3"),
    ('same_count("t", { other_where = "gift", allow = 3 })', True, ""),
    ('same_count("t", { by = "day", other_by = "shipped" })', False, "2027-01-04 (row_count is 1"),
    ('same_sum("price", "t", "qty")', False, "23.29, but 1,009"),
    ('same_sum("price", "t", nil, { by = "shop" })', True, "3 groups"),
    ('same_sum("price", "t", nil, { where = "id <> 1", allow = "13%" })', True, ""),
    ('fresh("day", "2 days", { as_of = "2027-01-07" })', True, "2027-01-05"),
    ('fresh("day", "1 day", { as_of = "2027-01-07" })', False, "since 2027-01-06"),
    ('fresh("day", "4 days", { as_of = "2027-01-07", by = "shop" })', False, "1 group of shop: a"),
    ('fresh("day", "4 days", { as_of = "2027-01-07", by = "shop", allow = 1 })', True, ""),
    ('fresh("day", "1 week", { as_of = "2026-12-01" })', False, "no date since"),
    ('no_rows("none", "SELECT * FROM t WHERE qty > 999;")', True, "0 rows"),
    ('no_rows("some", "SELECT shop FROM t", { where = "shop = \'b\'" })', False, "3 rows"),
    ('no_rows("few", "SELECT shop FROM t", { by = "shop", allow = 3 })', True, "6 rows"),
    ('check("c", function(now, before) return now.columns.QTY.max == 501 and not before end)',
     True, "holds"),
    ('check("c", function(now) return false, now.columns[1].name end)', False, "id"),
    ('check("c", function() end)', False, "does not hold"),
    ('check("c", function(now) return now.columns.qty.max < 501 end, { by = "shop" })',
     False, "1 group of shop: b"),
    ('check("c", function(now) return now.row_count == 3 end, { where = "gift" })', True, ""),
    ('flag("mine", "found it", { column = "sku" })', False, "found it"),
    ('has_columns({ "ID", { "qty", "decimal" }, { "day", "date" } }, { extra = true })', True, ""),
    ('has_columns({ "qty", "id" }, { extra = true })', False, "id comes before qty"),
    ('has_columns({ "qty", "id" }, { extra = true, any_order = true })', True, ""),
    ('has_columns({ { "price", "integer" } }, { extra = true })', False, "is decimal, not integer"),
    ('has_columns({ { "day", "time" } }, { extra = true })', False, "is date, not time"),
    ('has_columns { "id", "absent" }', False, "absent is missing, shop is not expected"),
])
def test_rules_on_the_whole_table_give_their_verdicts(assay, rule, passes, says):
    assay.profile(TABLE)
    assert says in verdict(assay, "t:" + rule, passes)


@pytest.mark.parametrize("rule, passes", [
    ('row_count { max_change = "10%" }', True), ('row_count { max_change = "9.99%" }', False),
    ("row_count { max_change = 3 }", True), ("row_count { max_increase = 2 }", False),
    ("row_count { max_decrease = 0 }", True),
    ('row_count { max_decrease = "50%", by = "g" }', False),
    ('statistic("v", "mean", { max_decrease = "10%" })', False),
    ('statistic("v", "mean", { max_increase = 0 })', True),
    ('statistic("v", "null_share", { max_change = "9%" })', False),
    ('statistic("v", "null_share", { max_change = "10%" })', True),
    ('statistic("v", "max", { max_change = 0, where = "g = \'a\'" })', False),
    ('check("c", function(now, before) return before.row_count == 30 end)', True),
    ('check("c", function(_, before) return before.row_count == 29 end, { by = "g" })', True),
])
def test_rules_against_the_baseline_give_their_verdicts(assay, rule, passes):
    assay.profile("g,v\n" + "a,10\n" * 29 + "b,10\n")
    assay.profile("g,v\n" + "a,5\n" * 30 + "a,\n" * 3)
    verdict(assay, "t:" + rule, passes)


@pytest.mark.parametrize("zone", ["UTC", "Etc/GMT-12", "Etc/GMT+12"])
def test_freshness_counts_back_from_now_and_ignores_the_far_future(assay, zone):
    then = datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(hours=5)
    assay.column([then.strftime("%Y-%m-%dT%H:%M:%SZ"), "9999-12-31T00:00:00Z"])
    found = assay.check('t:fresh("v", "6 hours") t:fresh("v", "240 minutes")', exit=1,
                        env={"TZ": zone})
    assert [finding["passed"] for finding in found] == [1, 0]


def test_references_match_values_across_types_and_formats(assay):
    assay.profile("id,day\n1.0,2027-01-01 00:00\n2.50,2027-01-02 09:00\n", name="parent.csv")
    assay.profile("id,day\n1,01.01.2027\n2,02.01.2027\n1,13.01.2027\n")
    found = assay.check('t:references("id", "parent") t:references("day", "parent")'
                        't:references({ "id", "day" }, "parent")', exit=1)
    assert [finding["failed_count"] for finding in found] == [1, 2, 2]


@pytest.mark.parametrize("rows", [300, 6000])
def test_a_function_is_called_once_for_each_distinct_value(assay, rows):
    assay.column([str(n // 3) + ".0" * (n % 2) for n in range(rows)])
    assay.check('calls = 0 t:each_value("v", "x", function(v) calls = calls + 1 return v > 0 end)'
                't:check("calls", function() print("calls", calls) return true end)', exit=1)
    assert f"calls\\t{rows // 3}\n" in assay.last.stderr


def test_metrics_are_stored_shown_exported_and_compared(assay):
    rules = """
        t:statistic("qty", "digits", { max_change = 1 })
        t:metric("gift_share", "avg(gift)", { where = "shop IS NOT NULL" })
        t:metric("range", function(now) return now.columns.qty.max - now.columns.qty.min end)
        t:metric("digits", function(column)
          local digits = 0
          t:values(column.name, function(_, text, count) digits = digits + #text * count end)
          return digits
        end, { column = "qty" })
        t:check("sees", function(now) return now.metrics.range > now.columns.qty.metrics.digits end)
    """
    assay.profile(TABLE)
    assay.check(rules)
    assert assay.sql("SELECT column_name, name, value FROM assay_metrics ORDER BY 2") == [
        ("qty", "digits", 9), (None, "gift_share", 0.5), (None, "range", 501)]
    for command in (["show", "t"], ["show", "t", "qty"], *[["export", format] for format in
                                                           ("json", "csv", "markdown")]):
        assert "digits" in assay(*command).stdout
    assay.profile(TABLE.replace(",7,", ",777,"))
    assert "digits is 11 (9 in t@1), up by more than 1" in str(assay.check(rules, exit=1))
    assay.check('t:metric("other", "count(*)")')
    assert assay.sql("SELECT name FROM assay_metrics WHERE version = 2") == [("other",)]


@pytest.mark.parametrize("rule, says", [
    ('t:unique "idd"', "t@1 has no column named idd.\n  Did you mean id?"),
    ('t:not_null("id", { by = "nope" })', "no column named nope"),
    ('t:not_null("id", { where = "nope = 1" })', "no such column: nope"),
    ('t:not_null("qty", { where = \'shop = "a"\', allow = 9 })', "no such column: a"),
    ('t:each_row("x", "count(*) > 0")', "misuse of aggregate"),
    ('t:each_row("x", "json(sku)")', "malformed JSON"),
    ('t:each_row("qty > 0")', "condition must be text"),
    ('t:references("id", "nope")', "no dataset named nope"),
    ('t:references("id", "t", "nope")', "no column named nope"),
    ('t:references("id", "t", { "id", "qty" })', "same number of columns"),
    ('t:unique("id", "shop")', "go in braces"),
    ("t:unique {}", "must be text"),
    ("t:not_null {}", "must be text"),
    ('t:unique("id", { alow = 1 })', "Did you mean allow?"),
    ('t:unique("id", { allow = 0.05 })', "whole rows"),
    ('t:unique("id", { allow = "1,5%" })', "must be a number"),
    ('t:unique("id", { severity = "info" })', '"error" or "warn"'),
    ('t:one_of("id", "a", "b")', "go in braces"),
    ('t:one_of("id", { 1, severity = "warn" })', "takes a list"),
    ('t:between("qty", 5, 1)', "above the upper"),
    ('t:between("qty", "low", 1)', "low is not a valid bound"),
    ('t:between("day", "03/04/2027")', "like 2027-01-31"),
    ('t:between("qty", { min = 1 })', "a lower and an upper"),
    ('t:matches("sku", "(")', "missing closing parenthesis"),
    ("t:row_count {}", "needs a bound"),
    ('t:statistic("qty", "mmean", { min = 1 })', "Did you mean mean?"),
    ('t:statistic("qty", "mean", { min = "5%" })', "not a percentage"),
    ('t:same_sum("sku", "t")', "has no sum"),
    ('t:fresh("qty", "1 day")', "not dates"),
    ('t:fresh("day", "1 fortnight")', "the age must be"),
    ('t:check("c", print, { allow = 1 })', "allow needs by"),
    ('t:check("c", function(now) return now.columns.nope.mean end)', "attempt to index"),
    ('t:each_value("qty", "x", function(v) return v:upper() end)', "attempt to index"),
    ('t:no_rows("x", "SELECT * FROM nope")', "no such table: nope"),
    ('t:metric("mean", "avg(qty)", { column = "qty" })', "built-in statistic"),
    ('t:metric("x", "qty")', "one value"),
    ('t:metric("x", function() return {} end)', "this is a table"),
    ('t:unique { "id", allow = 1 }', "options go after"),
    ('t:none_of("id", { 1, nil, 2 })', "takes a list"),
    ('t:check("c", function() return "too few" end)', "true or false"),
    ('t:check("c", function() t:unique "id" return true end)', "inside another"),
    ('t:statistic("id", "null_share", { max = 5 })', "at most 1"),
    ('t:not_null("id", { where = "gift = \'true\'" })', "gift is 0 or 1"),
    ('t:has_columns { id = "integer" }', "takes a list"),
    ('t:has_columns { { "id", "int" } }', "there is no type int"),
])
def test_a_rule_that_cannot_run_is_an_error_and_the_others_run(assay, rule, says):
    assay.profile(TABLE)
    broken, sound = assay.check(rule + '\nt:each_row("sound", "qty >= 0")', exit=2)
    assert (broken["passed"], broken["was_run"], sound["passed"]) == (0, 0, 1)
    assert assay.last.stderr.startswith("assay: rules.lua:2: ") and says in assay.last.stderr


@pytest.mark.parametrize("extra", [0, 2000], ids=["profile", "rows"])
def test_a_regular_expression_has_a_match_limit(assay, extra):
    assay.column(["a" * 60 + "!", *[f"x{n}" for n in range(extra)]])
    assay.check('t:matches("v", "(a|aa)+(?=b|c)")', exit=2)
    assert "match limit on aaaa" in assay.last.stderr


@pytest.mark.parametrize("values, rule, status", [
    (["5", "1000", "9", "10x"], 'statistic("v", "max", { max = 500 })', 2),
    (["5", "1000", "9", "10x"], 'fits "v"', 1),
    (["05", "1000", "9"], 'each_row("x", "v <= 500")', 2),
    (["05", "1000", "9"], 'each_row("x", [[500 >= t."V"]])', 2),
    (["05", "1000", "9"], 'each_row("x", "v NOT BETWEEN 1 AND 2")', 2),
    (["05", "1000", "9"], 'not_null("id", { where = "v > id" })', 2),
    (["03/04/2026", "05/04/2026"], 'each_row("x", "v < \'2026-01-01\'")', 2),
    (["05", "1000", "9"], 'each_row("x", "CAST(v AS INTEGER) <= 500")', 1),
    (["05", "1000", "9"], 'each_row("x", "v >= \'0\' AND v <> 7 AND length(v) < 5")', 0),
    (["ab", "cd"], 'each_row("x", "v >= v")', 0),
    ([], 'row_count { min = 1, by = "v" }', 1),
    ([], 'fresh("v", "1 day", { by = "id" })', 1),
])
def test_dirtier_data_does_not_make_a_pass_likelier(assay, values, rule, status):
    assay.column(values)
    assert assay.check("t:" + rule, exit=status)[0]["passed"] == (status == 0)
