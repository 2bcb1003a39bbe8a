"""Made-up data under the naming conventions of well-known kinds of schema.

A table is its name, its rows and its columns. After a column's name, `!` makes it the key, `#N` a
number up to N, `~` text, and `>table` a foreign key to that table's key. `?` adds nulls.
"""
import random

SCHEMAS = {
    "initials":
    """
        region 5 r_regionkey! r_name~
        nation 25 n_nationkey! n_name~ n_regionkey>region
        supplier 100 s_suppkey! s_name~ s_nationkey>nation
        part 2000 p_partkey! p_name~ p_size#50
        customer 1500 c_custkey! c_name~ c_nationkey>nation
        orders 3000 o_orderkey! o_custkey>customer o_shippriority#2 o_comment~
        lineitem 9000 l_orderkey>orders l_partkey>part l_suppkey>supplier l_linenumber#7 l_qty#50
    """,
    "bare ids":
    """
        users 400 id! name~ age#90 company_id>companies manager_id>users?
        companies 30 id! name~ employees#400
        categories 12 id! title~ parent_id>categories? position#12
        posts 900 id! user_id>users category_id>categories views#800 month#12
        comments 3000 id! post_id>posts author_id>users rating#5
        statuses 4 id! label~
        tickets 300 id! status_id>statuses created_by_user_id>users priority#4
    """,
    "camel case":
    """
        Artist 275 ArtistId! Name~
        Album 347 AlbumId! Title~ ArtistId>Artist
        MediaType 5 MediaTypeId! Name~
        Track 3500 TrackId! Name~ AlbumId>Album MediaTypeId>MediaType Milliseconds#3000
        Address 200 AddressID! Line1~
        Invoice 412 InvoiceId! BillToAddressID>Address ShipToAddressID>Address
        InvoiceLine 2240 InvoiceLineId! InvoiceId>Invoice TrackId>Track Quantity#3
    """,
    "warehouse":
    """
        dbo.DimProduct 600 ProductKey! Color~ ProductSubcategoryKey>dbo.DimProductSubcategory?
        dbo.DimProductSubcategory 37 ProductSubcategoryKey! Name~
        dbo.DimCurrency 105 CurrencyKey! Name~
        dbo.DimSalesTerritory 11 SalesTerritoryKey! Region~
        dbo.FactSales 5000 ProductKey>dbo.DimProduct CurrencyKey>dbo.DimCurrency OrderQuantity#10
    """,
    "abbreviated":
    """
        DEPT 14 DEPTNO! DNAME~
        EMP 150 EMPNO! ENAME~ MGR>EMP? DEPTNO>DEPT GRADE#5
        tbl_projects 40 ID! TITLE~ DEPT_NO>DEPT
        ASSIGNMENT 600 EMP_NO>EMP PROJ_ID>tbl_projects HOURS#40
    """,
}


def make(schema, seed=0):
    """Returns each table's CSV by name, and the set of (table, column, parent) references."""
    rng = random.Random(seed)
    tables = {name: (int(rows), columns)
              for name, rows, *columns in map(str.split, schema.strip().splitlines())}
    files, references = {}, set()
    for table, (rows, columns) in tables.items():
        cells = []
        for column in columns:
            name = column.translate(str.maketrans("!#~>", "    ")).split()[0]
            kind, argument = column[len(name)], column[len(name) + 1:].rstrip("?")
            if kind == "!":
                values = list(range(1, rows + 1))
            elif kind == "~":
                values = [f"{name} {rng.randrange(10 ** 6)}" for _ in range(rows)]
            else:
                most = int(argument) if kind == "#" else tables[argument][0]
                values = [1 + int(most * rng.random() ** 1.5) for _ in range(rows)]
            if kind == ">":
                references.add((table, name, argument))
            if column.endswith("?"):
                values[::5] = [""] * len(values[::5])
            cells.append([name, *map(str, values)])
        files[table] = "".join(",".join(row) + "\n" for row in zip(*cells))
    return files, references
