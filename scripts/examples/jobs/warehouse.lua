-- A shop's nightly load, from seven extracts to a star schema:
--   assay run warehouse.lua --set extracts=/data/tonight
local job = assay.job "warehouse"

job:on_failure { "tee", "last-failure.txt" }

local settings = job:settings {
  default = { extracts = "extracts", day = os.date "%Y-%m-%d" },
}

for _, extract in ipairs {
  { "customers", "Customers.csv", "CustomerID" },
  { "employees", "Employees.csv", "EmployeeID" },
  { "products", "Products.csv", "ProductID" },
  { "categories", "Categories.csv", "CategoryID" },
  { "suppliers", "Suppliers.csv", "SupplierID" },
  { "orders", "Orders.csv", "OrderID" },
  { "order_details", "OrderDetails.csv", { "OrderID", "ProductID" } },
} do
  local name, file, key = table.unpack(extract)
  job:load {
    name = name,
    group = "staging",
    source = settings.extracts .. "/" .. file,
    key = key,
    error_file = "out/" .. name .. "-set-aside.csv",
  }
end

-- A customer who moves gets a new row with a new key. Any other change overwrites the row.
job:derive {
  name = "dim_customer",
  group = "dimensions",
  sql = "SELECT CustomerID, CompanyName, ContactName, City, Country FROM customers",
  mode = "merge",
  key = "CustomerID",
  surrogate = "customer_key",
  history = { "City", "Country" },
  as_of = settings.day,
  audit = true,
}

job:derive {
  name = "dim_employee",
  group = "dimensions",
  sql = [[SELECT e.EmployeeID, e.FirstName || ' ' || e.LastName AS Name, e.Title,
                 m.FirstName || ' ' || m.LastName AS Manager
          FROM employees e LEFT JOIN employees m ON m.EmployeeID = e.ReportsTo]],
  mode = "merge",
  key = "EmployeeID",
  surrogate = "employee_key",
  audit = true,
}

job:derive {
  name = "dim_product",
  group = "dimensions",
  sql = [[SELECT ProductID, ProductName, CategoryName, CompanyName AS Supplier
          FROM products LEFT JOIN categories USING (CategoryID)
                        LEFT JOIN suppliers USING (SupplierID)]],
  mode = "merge",
  key = "ProductID",
  surrogate = "product_key",
  audit = true,
}

-- An order belongs to the customer's first row that had not ended by the order's day.
job:derive {
  name = "fact_order",
  group = "facts",
  sql = [[SELECT OrderID, d.ProductID,
                 CAST(strftime('%Y%m%d', OrderDate) AS INTEGER) AS date_key,
                 coalesce((SELECT min(customer_key) FROM dim_customer c
                           WHERE c.CustomerID = o.CustomerID
                             AND (row_end IS NULL OR date(OrderDate) < date(row_end))), -1)
                   AS customer_key,
                 coalesce(employee_key, -1) AS employee_key,
                 coalesce(product_key, -1) AS product_key,
                 Quantity,
                 UnitPrice * Quantity AS gross_amount,
                 UnitPrice * Quantity * Discount AS discount_amount
          FROM order_details d JOIN orders o USING (OrderID)
               LEFT JOIN dim_employee USING (EmployeeID)
               LEFT JOIN dim_product p ON p.ProductID = d.ProductID]],
  mode = "merge",
  key = { "OrderID", "ProductID" },
  audit = true,
}

job:check { "warehouse_rules.lua", group = "facts" }
job:diff()
job:report "out/report.html"
job:prune { keep = 7 }
