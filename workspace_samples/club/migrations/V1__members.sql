CREATE TABLE club.members (
    id serial PRIMARY KEY,
    town text NOT NULL,
    left_on date
);
