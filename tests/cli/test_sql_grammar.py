"""Where exactness makes no difference, SQL gives the names and rows that stock SQLite gives."""
import csv
import io
import json
import sqlite3

import pytest
from conftest import Assay

PEOPLE = """id,name,team,boss,odd name,end,true,window
1,Ann,10,,a'b,1,x,1
2,bob,10,1,"c""d",2,y,2
3,Cy,20,1,,3,z,3
4,Di,,2,e,4,x,4
"""
TEAMS = "team,title,id\n10,Ops,7\n20,Dev,8\n30,Art,9\n"

STATEMENTS = r"""
select 1, 'a''b', x'4142' || '', null, true, false, 0x1F, -0x10, 1e2, .5, +3, - - 4, ~5, 1 << 3 | 1
SELECT-id,(id),+id,NOT(id),id*-1,id- -1,1+id FROM p
SELECT id + 1, ID, p.name, "odd name", [odd name], `odd name`, main.p.id, 'p'.id FROM p
SELECT id a, id AS "b c", id 'd', id AS 'e', id end, id + 1 window, id filter, id over FROM p
SELECT end, window, p.end + window FROM p WHERE end > 1 ORDER BY window DESC
SELECT/**/id/* + 1 */+ -- one{newline} 1 AS n FROM p /* unclosed
;; SELECT 1 ;;  -- done
SELECT ALL name FROM p ORDER BY name COLLATE NOCASE DESC NULLS FIRST
SELECT DISTINCT team FROM p ORDER BY team NULLS LAST
SELECT DISTINCT team + 1 AS t FROM p ORDER BY t DESC LIMIT 1, 2
SELECT id FROM p ORDER BY -id LIMIT (SELECT count(*) / 3 FROM p) OFFSET 1 + 1
SELECT id AS name, name AS id FROM p ORDER BY name DESC
SELECT id + 1 AS id FROM p WHERE id = 2
SELECT id * 2 AS twice FROM p WHERE twice > 2 AND EXISTS (SELECT 1 WHERE twice < 8) ORDER
    BY twice + 1
SELECT 5 AS k, count(*) FROM p GROUP BY k
SELECT team + 1, sum(id) AS s FROM p GROUP BY 1 HAVING s > 3 OR max(id) = 2 ORDER BY sum(id) DESC
SELECT name, max(id + 1) FROM p
SELECT count(*), count(), count(DISTINCT team), sum(ALL id), group_concat(name, '-') FROM p
SELECT sum(id) FILTER (WHERE team = 10), min(id * 2) FILTER (WHERE boss) FROM p
SELECT id, sum(id) OVER w, rank() OVER (w RANGE 1 PRECEDING) FROM p WINDOW w AS (ORDER BY id + 1)
SELECT sum(id) OVER (ORDER BY id * 2 RANGE BETWEEN 2 PRECEDING AND CURRENT ROW) FROM p
SELECT sum(id) OVER (PARTITION BY team ORDER BY id GROUPS UNBOUNDED PRECEDING EXCLUDE TIES) FROM p
SELECT lag(id, 1, 0) OVER v, nth_value(name, 2) OVER v, max(id + 1) OVER v FROM p WINDOW v AS ()
SELECT id ISNULL, boss NOTNULL, boss NOT NULL, boss IS NULL, boss IS NOT DISTINCT FROM 1 FROM p
SELECT boss IS TRUE, boss IS NOT FALSE, boss == 1, boss != 1, 1 = NOT boss, NOT 1 = boss FROM p
SELECT id BETWEEN 1 + 1 AND 3 AND 1, id NOT BETWEEN 2 = 2 AND 2, id IN (), id NOT IN (1,
    2) + 1 FROM p
SELECT name LIKE 'a%', name NOT LIKE '!%' ESCAPE '!', name GLOB '[A-C]*', like('b%', name) FROM p
SELECT 1 + 2 * 3 - 4 % 3, 2 * (3 + 4), 1 - (2 - 3), 1 < 2 = 1, 1 || 2 * 3, -2 * -3, 7 & 3 + 1
SELECT CASE team WHEN 10 THEN 'a' WHEN 20 THEN 'b' END, CASE WHEN boss THEN id ELSE name END FROM p
SELECT CAST(id AS VARCHAR(10)), CAST('12abc' AS INT), CAST('x' AS NUMERIC), CAST(2.5 AS
    UNSIGNED BIG INT) FROM p
SELECT hex(CAST(name AS BLOB)), CAST(id AS DOUBLE PRECISION), '3' + 4, substr('x12', 2) * 2 FROM p
SELECT coalesce(boss, 'none'), ifnull(team, id), nullif(id, 2), nullif(name, 'Cy'),
    iif(boss, 1, 2) FROM p
SELECT likelihood(id, 0.5), unlikely(id), abs(-id), sign(-id), mod(id, 3), pow(id, 2),
    typeof(id) FROM p
SELECT printf('%05d|%s', id, name), quote(name), substr(name, id / 2 + 1), instr(name, 'y') FROM p
SELECT json_object('a', id + 1, 'b', json_array(name)), '{"a":[1]}' -> 'a' ->> 0 FROM p
SELECT j.key, j.value + 1, j.root FROM p, json_each(json_array(p.id, 5)) AS j WHERE j.value > 3
SELECT name FROM pragma_table_info('teams') WHERE cid > 0
SELECT date('2027-01-31', '+1 day'), strftime('%s', '1970-01-02') - 1, current_date = date('now')
SELECT (id, team) = (1, 10), (id, 1) < (2, 2), (id, team) IN (VALUES (2, 10), (3, 20)) FROM p
SELECT id FROM p WHERE (team, 7) IN (SELECT team, id FROM teams) AND (1, 2) = (SELECT 1, 2)
WITH small AS (SELECT 1 UNION SELECT 3) SELECT id FROM p WHERE id IN small
SELECT id FROM p WHERE (team, 'Ops', 7) IN teams
SELECT (SELECT title FROM teams WHERE team = p.team), (SELECT max(id) + p.id FROM teams) FROM p
SELECT id FROM p WHERE NOT EXISTS (SELECT * FROM p AS q WHERE q.boss = p.id)
SELECT (SELECT n FROM (SELECT p.id + id AS n FROM teams) ORDER BY n DESC) FROM p
SELECT (SELECT max(p.team) FROM teams p), (WITH c AS (SELECT name AS n) SELECT n FROM c) FROM p
SELECT * FROM (SELECT id, id, id + 1, name COLLATE NOCASE FROM p) WHERE "id:1" > 1 AND name > 'b'
SELECT "id + 1" FROM (SELECT id + 1 FROM p)
SELECT * FROM teams t JOIN (SELECT id, team FROM p) USING (team)
SELECT *, t.* FROM (SELECT name, team FROM p) q LEFT OUTER JOIN teams t USING (team)
SELECT team, q.team, t.team, * FROM (SELECT name, team FROM p) q FULL JOIN teams t USING (team)
SELECT team, name FROM p RIGHT JOIN teams USING (team) JOIN teams u USING (team)
SELECT name, title FROM p NATURAL LEFT JOIN (SELECT team, title FROM teams)
SELECT count(*) FROM p NATURAL JOIN (SELECT 1 AS other)
SELECT count(*) FROM teams JOIN teams USING (id, team)
SELECT a.name, title FROM p a LEFT JOIN (p b JOIN teams ON teams.team = b.team) ON b.id = a.boss
SELECT name, title FROM (p JOIN teams USING (team)) CROSS JOIN ((SELECT 1)) WHERE name < 'b'
SELECT x.name FROM teams, (p) AS x, p y NOT INDEXED WHERE x.team = teams.team
SELECT name FROM p INNER JOIN main.teams ON p.team = teams.team AND title = 'Ops'
SELECT id FROM p UNION SELECT id FROM teams EXCEPT SELECT 2 INTERSECT SELECT id FROM p
    ORDER BY id DESC
SELECT id + 1, name FROM p UNION ALL SELECT id * 2 AS d, title FROM teams ORDER BY d
    DESC, title LIMIT 5
SELECT id + 1 FROM p UNION SELECT 0 ORDER BY id+1
SELECT p.id FROM p UNION SELECT t.team FROM teams t ORDER BY t.team COLLATE BINARY DESC
VALUES (1, 'a'), (1 + 1, 'b') UNION ALL SELECT id, name FROM p
SELECT column2 FROM (VALUES (1, 2 * 2), (3, 4 + 1)) ORDER BY 1 DESC
WITH a(x) AS (SELECT n FROM b), b AS MATERIALIZED (SELECT id + 1 AS n FROM p), unused AS
    (SELECT no) SELECT * FROM a
WITH p AS NOT MATERIALIZED (SELECT id * 2 AS id FROM main.p) SELECT * FROM p, p AS q
    WHERE p.id < q.id
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 12) SELECT
    sum(i), max(i) FROM n
WITH up(id, depth) AS (SELECT 1, 0 UNION ALL SELECT p.id, depth + 1 FROM p JOIN up ON
    boss = up.id ORDER BY 2 DESC) SELECT * FROM up
WITH d(day) AS (SELECT '2027-01-30' UNION ALL SELECT date(day, '+1 day') FROM d LIMIT 3)
    SELECT * FROM d
SELECT rowid + 0, dataset_id + 1, version FROM assay_snapshot WHERE id = '1'
SELECT dataset, column_name FROM assay_columns NATURAL JOIN assay_snapshots WHERE null_count > 0
SELECT name FROM sqlite_master WHERE type = 'view' AND name NOT LIKE 'assay%' ORDER BY 1
PRAGMA table_info(teams)
""".strip().replace("\n    ", " ").splitlines() + [
    "SELECT " + " + ".join(["id"] * 400) + " FROM p",
    "SELECT " + "(1 + " * 30 + "id" + ")" * 30 + " FROM p",
    "SELECT " + "max(1 + " * 10 + "id" + ", 2)" * 10 + " FROM p",
    "SELECT id FROM p WHERE " + " OR ".join(f"id = {n}" for n in range(500))]


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    assay = Assay(tmp_path_factory.mktemp("grammar"))
    assay.profile(PEOPLE, name="p.csv")
    assay.profile(TEAMS, name="teams.csv")
    return assay


@pytest.mark.parametrize("sql", STATEMENTS, ids=range(len(STATEMENTS)))
def test_the_result_is_sqlite_s(loaded, sql):
    sql = sql.replace("{newline}", "\n")
    with loaded.connect() as db:
        cursor = db.execute(sql.split(" ;;")[0].lstrip(";"))
        names, expected = [column[0] for column in cursor.description], cursor.fetchall()
    found = json.loads(loaded("query", sql, "--format", "json").stdout)
    assert expected and [tuple(row.values()) for row in found] == expected
    heading = loaded("query", sql, "--format", "csv", "--raw").stdout
    assert next(csv.reader(io.StringIO(heading))) == names


@pytest.mark.parametrize("sql, says", [
    ("SELECT", "incomplete input"), ("SELECT 1 +", "incomplete input"),
    ("SELECT 1 2", 'near "2": syntax error'), ("SELEC 1", 'near "SELEC": syntax error'),
    ("SELECT 'a", "unrecognized token"), ("SELECT 1a", "unrecognized token"),
    ("SELECT nam FROM p", "no such column: nam.\n  Did you mean name?"),
    ('SELECT "Ann" FROM p', "no such column: Ann"), ("SELECT q.id FROM p", "no such column: q.id"),
    ("SELECT id FROM p, teams", "ambiguous column name: id"),
    ("SELECT q.* FROM p", "no such table: q"),
    ("SELECT *", "no tables specified"), ("SELECT * FROM team", "Did you mean teams?"),
    ("SELECT 1 FROM p JOIN teams USING (name)", "cannot join using column name"),
    ("WITH c AS (SELECT * FROM c) SELECT * FROM c", "circular reference: c"),
    ("SELECT id FROM p WHERE sum(id) > 1", "misuse of aggregate function sum()"),
    ("SELECT round(1, 2, 3)", "wrong number of arguments to function round()"),
    ("SELECT 1 UNION SELECT 1, 2", "same number of result columns"),
    ("SELECT (1, 2) = (1, 2, 3)", "row value misused"), ("SELECT 1 ORDER BY 2", "out of range"),
    ("SELECT " + "(" * 5000 + "1" + ")" * 5000, "nested too deeply"),
    ("SELECT " + "1 + " * 5000 + "1", "too many parts"),
], ids=lambda text: text[:30])
def test_what_sqlite_refuses_is_refused(loaded, sql, says):
    with loaded.connect() as db, pytest.raises(sqlite3.Error):
        db.execute(sql.replace('"Ann"', "Ann"))
    assert says in loaded("query", sql, exit=2).stderr
