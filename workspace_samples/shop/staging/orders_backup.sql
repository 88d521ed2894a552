-- A copy to compare with after each replication.
CREATE TABLE orders_backup AS
SELECT * FROM raw.orders;
