"""DuckDB's script for an exact profile: nulls, distinct values, extremes, most common values,
lengths, mean, deviation and quartiles. It finds no patterns, duplicate rows or histograms, which
assay does. Each column's plan is chosen beforehand, and that is not timed."""
import json
import subprocess

SETTINGS = "SET preserve_insertion_order = false; SET autoinstall_known_extensions = false;"

FROM_COUNTS = [
    "sum(rows) FILTER (value IS NULL)", "count(value)", "min(value)", "max(value)",
    "(SELECT list((value, rows)) FROM (FROM counts WHERE value IS NOT NULL"
    " ORDER BY rows DESC, value LIMIT 10))",
    "(SELECT list((size, total)) FROM (SELECT length(value::TEXT) AS size, sum(rows) AS total"
    " FROM counts WHERE value IS NOT NULL GROUP BY size))",
]
QUARTILES = (
    "(SELECT [" + ", ".join(f"min(value) FILTER (reach >= {q} * total)" for q in (.25, .5, .75))
    + "] FROM (SELECT value, sum(rows) OVER (ORDER BY value ROWS UNBOUNDED PRECEDING) AS reach,"
    " (SELECT sum(rows) FROM counts WHERE value IS NOT NULL) AS total"
    " FROM counts WHERE value IS NOT NULL))")
SPREAD = (
    "(SELECT (any_value(centre), sqrt(sum(rows * (value - centre) * (value - centre)) / sum(rows)))"
    " FROM counts, (SELECT sum(value::DOUBLE * rows) / sum(rows) AS centre FROM counts"
    " WHERE value IS NOT NULL) WHERE value IS NOT NULL)")


def script(duckdb, path, stores):
    source = f"read_csv('{path}')"
    return (f"{SETTINGS}\nCREATE {'' if stores else 'TEMP'} TABLE data AS FROM {source};\n"
            + profile(duckdb, source))


def profile(duckdb, source):
    """The statements that profile a table named data, which is like this source."""
    summary = subprocess.run([duckdb, "-json", "-c", f"SUMMARIZE FROM {source}"], check=True,
                             capture_output=True).stdout
    statements, from_rows = [], []
    for column in json.loads(summary):
        name = f'"{column["column_name"]}"'
        is_number = column["column_type"] in ("BIGINT", "DOUBLE")
        aggregates = list(FROM_COUNTS)
        if column["column_type"] not in ("VARCHAR", "BOOLEAN"):
            # With few distinct values, these are faster to get from the counts than from the rows.
            if column["approx_unique"] * 10 < column["count"]:
                aggregates += [QUARTILES] + [SPREAD] * is_number
            else:
                from_rows += [f"quantile_disc({name}, [0.25, 0.5, 0.75])"]
                from_rows += [f"avg({name})", f"stddev_pop({name})"] * is_number
        statements.append(
            f"WITH counts AS MATERIALIZED (SELECT {name} AS value, count(*) AS rows FROM data"
            f" GROUP BY value) SELECT {', '.join(aggregates)} FROM counts;")
    if from_rows:
        statements.append(f"SELECT {', '.join(from_rows)} FROM data;")
    return "\n".join(statements)
