const schema = "crm";

declare({ database: "sales", schema, name: "customers" });
declare({ database: "sales", schema, name: "regions" });
