"""DataProfile XML: exports by size, imports beside xmllint, and requests beside DuckDB."""
import re
import subprocess

import discovery
import tables
from timing import RUNS, alternate, print_heading, print_row, run_once

ANY = '<Column IsWildCard="true" />'
QUICK_PROFILE = {
    "ColumnNullRatio": ANY, "ColumnStatistics": ANY, "ColumnLengthDistribution": ANY,
    "ColumnValueDistribution": ANY, "ColumnPattern": ANY,
    "CandidateKey": f"<KeyColumns>{ANY}</KeyColumns>",
    "FunctionalDependency":
        f'<DeterminantColumns>{ANY}</DeterminantColumns><DependentColumn IsWildCard="true" />'}


def write_requests(path, table, kinds):
    path.write_text("<DataProfile><DataProfileInput><Requests>" + "".join(
        f'<{kind}ProfileRequest ID="{kind}"><Table Table="{table}" />{body}</{kind}ProfileRequest>'
        for kind, body in kinds.items()) + "</Requests></DataProfileInput></DataProfile>")
    return path


def compare_exports(bench):
    print_heading("export dataprofile", "MB", "Seconds", "ms a table")
    output = bench.folder / "exported.xml"
    for count in (125, 250, 500):
        bench.load(discovery.write_tables(bench.folder / f"tables-{count}", count), "--all")
        [ours] = alternate([[*bench.assay, "export", "dataprofile", "-o", output]])
        print_row(f"{count} tables", f"{output.stat().st_size / 1e6:.1f}", f"{ours.seconds:.3f}",
                  f"{1000 * ours.seconds / count:.2f}")


def answered(bench, rows, kinds, output):
    path = tables.write(bench.duckdb, bench.folder / f"orders{rows}.csv", rows, tables.ORDERS)
    bench.load(path, "--request", write_requests(bench.folder / "requests.xml", path.stem, kinds))
    run_once([*bench.assay, "export", "dataprofile", "-o", output])
    return output


def many_tables(bench, megabytes):
    """One table's answers to all seven kinds, again and again under other names."""
    output = answered(bench, 2000, QUICK_PROFILE, bench.folder / "old.xml")
    head, results, tail = re.split("(?<=<Profiles>)|(?=</Profiles>)", output.read_bytes().decode())
    copies = round(megabytes * 1e6 / len(results))
    output.write_text(head + "".join(results.replace("orders2000", f"t{n}")
                                     for n in range(copies)) + tail)
    return f"{copies} tables", output


def one_list(bench):
    asked = '<Column ColumnName="id" /><Option>AllValues</Option>'
    return "1 list of values", answered(bench, 750_000, {"ColumnValueDistribution": asked},
                                        bench.folder / "old.xml")


def compare_imports(bench):
    print_heading("import", "MB", "assay s", "xmllint s", "Times as long", "assay MB")
    for megabytes in (25, 50, 100, None):
        name, path = many_tables(bench, megabytes) if megabytes else one_list(bench)
        ours, theirs = alternate([[*bench.profile[:-1], "import", path],
                                  ["xmllint", "--stream", "--noout", path]], bench.scratch)
        print_row(name, f"{path.stat().st_size / 1e6:.0f}", f"{ours.seconds:.3f}",
                  f"{theirs.seconds:.3f}", f"{ours.seconds / theirs.seconds:.2f}",
                  f"{ours.megabytes:.0f}")


def quick_profile_script(duckdb, path):
    """DuckDB's script for the Quick Profile, except for patterns and the lists of violations."""
    load = f"CREATE TABLE t AS FROM read_csv('{path}', nullstr = ['', 'NA']);"
    described = subprocess.run([duckdb, "-list", "-noheader", "-c", load + "FROM (DESCRIBE t)"],
                               capture_output=True, text=True, check=True).stdout
    types = dict(line.split("|")[:2] for line in described.splitlines())
    counted = [name for name, type in types.items() if type != "DOUBLE"]
    aggregates = [f"count({name})" for name in types] + [
        f"{function}({name})" for name, type in types.items() if type != "VARCHAR"
        for function in ["min", "max"] + ["avg", "stddev_pop"] * (type in ("BIGINT", "DOUBLE"))]
    queries = [f"SELECT {', '.join(aggregates)} FROM t"]
    queries += [f"SELECT length(rtrim({name})), count(*) FROM t GROUP BY 1"
                for name in counted if types[name] == "VARCHAR"]
    queries += [f"SELECT count(*), list(({name}, n)) FILTER (n * 1000 > (SELECT count(*) FROM t))"
                f" FROM (SELECT {name}, count(*) AS n FROM t GROUP BY 1)" for name in counted]
    queries += [f"SELECT sum(most) FROM (SELECT max(n) AS most FROM (SELECT {a}, {b}, count(*) AS n"
                f" FROM t GROUP BY 1, 2) GROUP BY {a})" for a in counted for b in counted if a != b]
    return load + ";\n".join(queries)


def compare_requests(bench):
    print_heading("profile --request", "assay s", "DuckDB s", "Ratio", "assay MB", "DuckDB MB")
    for name in ("tiny", "flights", "keyless"):
        if path := tables.make(bench.duckdb, bench.folder, name):
            asked = write_requests(bench.folder / "requests.xml", name, QUICK_PROFILE)
            script = path.with_suffix(".sql")
            script.write_text(quick_profile_script(bench.duckdb, path))
            ours, theirs = alternate([[*bench.profile, path, "--request", asked],
                                      [bench.duckdb, "-f", script]], bench.scratch, min(RUNS, 3))
            print_row(name, f"{ours.seconds:.3f}", f"{theirs.seconds:.3f}",
                      f"{theirs.seconds / ours.seconds:.1f}x", f"{ours.megabytes:.0f}",
                      f"{theirs.megabytes:.0f}")


def run(bench):
    compare_exports(bench)
    compare_imports(bench)
    compare_requests(bench)
