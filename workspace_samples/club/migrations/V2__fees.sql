ALTER TABLE club.members ADD COLUMN monthly_fee numeric NOT NULL DEFAULT 0;
