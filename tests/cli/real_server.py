"""Sets up tables on the server that ASSAY_TEST_MSSQL names, through assay's own --query."""
import os
import shlex
import uuid


def literal(declared, value):
    if value is None or value.startswith("0x"):
        return value or "NULL"
    text = "N'%s'" % value.replace("'", "''").replace("\0", "' + NCHAR(0) + N'")
    if declared in ("datetime", "smalldatetime"):
        return f"CONVERT({declared}, {text}, 121)"
    return f"CAST({value} AS int)" if declared == "sql_variant" else text


class RealServer:
    def __init__(self, assay):
        self.assay, self.names = assay, []
        options = shlex.split(os.environ.get("ASSAY_TEST_MSSQL_OPTIONS", ""))
        self.login = ["env:ASSAY_TEST_MSSQL", *options]

    def run(self, batch):
        self.assay("import", *self.login, "--query", batch + "; SELECT 1", "--as", "x", "--db",
                   "setup.db")

    def new_name(self):
        self.names.append(f"assay_test_{uuid.uuid4().hex}")
        return self.names[-1]

    def table(self, columns, rows):
        name, types = self.new_name(), [column.split(" ", 1)[1] for column in columns]
        self.run(f"CREATE TABLE {name} ({', '.join(column + ' NULL' for column in columns)})")
        for row in rows:
            self.run(f"INSERT {name} VALUES ({', '.join(map(literal, types, row))})")
        return [*self.login, "--table", name]

    def close(self):
        for name in self.names:
            self.run(f"IF OBJECT_ID('{name}') IS NOT NULL DROP TABLE {name}")


class ScriptedServer:
    """Offers the methods of RealServer on the scripted server."""

    def __init__(self, server):
        self.server, self.login = server, [server.url + "/d", "--ca-file", server.ca_file]
        server.add("d.dbo.other", ["n int"])

    def new_name(self):
        return f"assay_test_{uuid.uuid4().hex}"

    def table(self, columns, rows):
        name = self.new_name()
        self.server.add(f"d.dbo.{name}", columns, rows)
        return [*self.login, "--table", name]

    def close(self):
        self.server.databases.clear()
