-- The tables that the shop's database replicates into the warehouse.
CREATE SCHEMA raw;

CREATE TABLE raw.customers (
    id           bigint PRIMARY KEY,
    full_name    text NOT NULL,
    email        text NOT NULL,
    country      char(2) NOT NULL,
    wants_email  boolean NOT NULL DEFAULT false
);

CREATE TABLE raw.products (
    id         bigint PRIMARY KEY,
    title      text NOT NULL,
    category   text NOT NULL,
    unit_cost  numeric(10, 2) NOT NULL
);

CREATE TABLE raw.orders (
    id           bigint PRIMARY KEY,
    customer_id  bigint NOT NULL REFERENCES raw.customers (id),
    amount       numeric(10, 2) NOT NULL,
    discount     numeric(10, 2) NOT NULL DEFAULT 0,
    status       text NOT NULL CHECK (status IN ('open', 'paid', 'refunded')),
    ordered_at   timestamptz NOT NULL
);

CREATE TABLE raw.order_items (
    order_id    bigint NOT NULL REFERENCES raw.orders (id),
    product_id  bigint NOT NULL REFERENCES raw.products (id),
    quantity    integer NOT NULL,
    unit_price  numeric(10, 2) NOT NULL
);

CREATE INDEX orders_by_customer ON raw.orders (customer_id, ordered_at);

COMMENT ON TABLE raw.orders IS 'One row for each checkout.';
COMMENT ON COLUMN raw.orders.amount IS 'The price of the basket before any discount, in euros.';
COMMENT ON COLUMN raw.orders.discount IS 'Vouchers and promotions, in euros.';
COMMENT ON COLUMN raw.customers.wants_email IS 'Whether the customer agreed to marketing email.';
