# Procedures, functions, triggers and scripting blocks.

- id: routine-tsql-without-semicolons
  about: Statements of a T-SQL body need no semicolons, and parameters are not columns.
  dialect: tsql
  files:
    tables.sql: &tsql_tables |
      CREATE TABLE dbo.bookings (booking_id int, guest nvarchar(80), room_no int, price money, deposit money, cancelled bit);
      CREATE TABLE dbo.rooms (room_no int, wing varchar(20), rack_rate money);
    refresh.prc: |
      CREATE PROC dbo.refresh_arrivals @floor int = 1, @done int OUTPUT
      AS
      SET NOCOUNT ON
      TRUNCATE TABLE dbo.arrivals
      INSERT dbo.arrivals (who, room, floor_no)
      SELECT guest, room_no, @floor FROM dbo.bookings WHERE cancelled = 0
      UPDATE dbo.arrivals
      SET area = r.wing
      FROM dbo.rooms r WHERE r.room_no = dbo.arrivals.room
      SET @done = @@ROWCOUNT
      INSERT INTO dbo.takings (amount)
      SELECT CASE WHEN cancelled = 1 THEN deposit ELSE price END FROM dbo.bookings
      PRINT 'refreshed'
      RETURN 0
  direct:
    arrivals.who: [bookings.guest]
    arrivals.floor_no: []
    arrivals.area: [rooms.wing]
    takings.amount: [bookings.deposit, bookings.price]
  indirect: {takings.amount: [bookings.cancelled]}
  rows: {arrivals: [bookings.cancelled, rooms.room_no]}

- id: routine-tsql-private-work-tables
  about: Temporary tables and table variables pass values on, and belong to their own procedure.
  dialect: tsql
  files:
    tables.sql: *tsql_tables
    procedures.sql: |
      CREATE PROCEDURE dbo.list_guests AS
      BEGIN
        DECLARE @picked TABLE (label nvarchar(80))
        INSERT INTO @picked SELECT guest FROM dbo.bookings
        SELECT p.label INTO #work FROM @picked p
        INSERT INTO dbo.guest_list (label) SELECT label FROM #work
        DROP TABLE #work
      END
      GO
      CREATE PROCEDURE dbo.list_wings AS
      BEGIN
        DECLARE @picked TABLE (n int IDENTITY(1, 1), label nvarchar(80))
        CREATE TABLE #work (label nvarchar(80))
        INSERT INTO @picked SELECT wing FROM dbo.rooms
        INSERT INTO #work SELECT label FROM @picked
        INSERT INTO dbo.wing_list (label) SELECT * FROM #work
      END
      GO
  origins: {guest_list.label: [bookings.guest], wing_list.label: [rooms.wing]}

- id: routine-tsql-try-catch-if-while
  about: Every arm of TRY, CATCH, IF, ELSE and WHILE counts, and their loads add up.
  dialect: tsql
  files:
    tables.sql: *tsql_tables
    bill.sql: |
      CREATE OR ALTER PROCEDURE dbo.bill @mode char(1) AS
      BEGIN
        DECLARE @try int = 0
        BEGIN TRY
          BEGIN TRAN
          IF @mode = 'F'
            INSERT INTO dbo.ledger (amount) SELECT price FROM dbo.bookings
          ELSE IF EXISTS (SELECT 1 FROM dbo.rooms)
          BEGIN
            WHILE @try < 3
            BEGIN
              INSERT INTO dbo.ledger (amount) SELECT rack_rate FROM dbo.rooms
              SET @try += 1
              IF @@ERROR <> 0 BREAK
            END
          END
          COMMIT TRAN
        END TRY
        BEGIN CATCH
          IF @@TRANCOUNT > 0 ROLLBACK
          INSERT INTO dbo.failures (who, reason) SELECT guest, ERROR_MESSAGE() FROM dbo.bookings;
          THROW;
        END CATCH
      END
  direct: {ledger.amount: [bookings.price, rooms.rack_rate], failures.who: [bookings.guest], failures.reason: []}

- id: routine-tsql-variables
  about: Values flow through DECLARE, SELECT and SET assignments, and such a SELECT is no result.
  dialect: tsql
  files:
    tables.sql: *tsql_tables
    summarise.sql: |
      CREATE PROCEDURE dbo.summarise AS
      BEGIN
        DECLARE @billed money, @held money, @owed money
        DECLARE @best money = (SELECT MAX(rack_rate) FROM dbo.rooms)
        SELECT @billed = SUM(price), @held = SUM(deposit) FROM dbo.bookings
        SET @owed = @billed - @held
        INSERT INTO dbo.daily (owed, held, best) VALUES (@owed, @held, @best)
        SELECT @owed AS still_owed
      END
  columns: {dbo.summarise: [still_owed]}
  origins:
    daily.owed: [bookings.price, bookings.deposit]
    daily.held: [bookings.deposit]
    daily.best: [rooms.rack_rate]
    dbo.summarise.still_owed: [bookings.price, bookings.deposit]

- id: routine-tsql-cursor
  about: FETCH fills variables from a cursor's columns by position.
  dialect: tsql
  files:
    tables.sql: *tsql_tables
    letters.sql: |
      CREATE PROCEDURE dbo.write_letters AS
      DECLARE @price money, @who nvarchar(80)
      DECLARE due CURSOR LOCAL FAST_FORWARD FOR
        SELECT guest, deposit FROM dbo.bookings WHERE cancelled = 1
      OPEN due
      FETCH NEXT FROM due INTO @who, @price
      WHILE @@FETCH_STATUS = 0
      BEGIN
        INSERT INTO dbo.letters (refund, greeting) VALUES (@price, N'Dear ' + @who)
        FETCH NEXT FROM due INTO @who, @price
      END
      CLOSE due
      DEALLOCATE due
  origins: {letters.refund: [bookings.deposit], letters.greeting: [bookings.guest]}

- id: routine-tsql-table-valued-functions
  about: Inline and multi-statement functions have columns that their callers read and trace.
  dialect: tsql
  files:
    tables.sql: *tsql_tables
    a_view.sql: |
      CREATE VIEW dbo.occupancy AS
      SELECT w.*, g.who FROM dbo.rooms_in('east') w CROSS APPLY dbo.guests_of(w.door) g;
    functions.sql: |
      CREATE FUNCTION dbo.guests_of (@room int) RETURNS TABLE
      AS RETURN (SELECT guest AS who FROM dbo.bookings WHERE room_no = @room)
      GO
      CREATE FUNCTION dbo.rooms_in (@wing varchar(20))
      RETURNS @found TABLE (door int, nightly money)
      AS
      BEGIN
        INSERT INTO @found SELECT room_no, rack_rate * 0.9 FROM dbo.rooms WHERE wing = @wing
        RETURN
      END
      GO
  columns: {occupancy: [door, nightly, who]}
  origins: {occupancy.nightly: [rooms.rack_rate], occupancy.who: [bookings.guest]}

- id: routine-tsql-output-into
  about: OUTPUT … INTO writes a second table from the inserted or deleted rows.
  dialect: tsql
  files:
    tables.sql: *tsql_tables
    tidy.sql: |
      CREATE PROCEDURE dbo.tidy AS
      BEGIN
        DELETE FROM dbo.bookings
        OUTPUT deleted.guest, deleted.deposit INTO dbo.refunds (who, amount)
        WHERE cancelled = 1;

        INSERT INTO dbo.tariff (door, nightly)
        OUTPUT inserted.nightly INTO dbo.tariff_log (new_rate)
        SELECT room_no, rack_rate FROM dbo.rooms;
      END
  direct: {refunds.who: [bookings.guest], refunds.amount: [bookings.deposit], tariff.nightly: [rooms.rack_rate]}
  origins: {tariff_log.new_rate: [rooms.rack_rate]}

- id: routine-tsql-error-in-body
  about: A misspelt column in a body is an error at its own place, and the rest of the body counts.
  dialect: tsql
  files:
    tables.sql: *tsql_tables
    load.sql: |
      CREATE PROCEDURE dbo.load_lists AS
      BEGIN
        IF 1 = 1
          INSERT INTO dbo.guest_list (label) SELECT geust FROM dbo.bookings
        INSERT INTO dbo.wing_list (label) SELECT wing FROM dbo.rooms
      END
  direct: {wing_list.label: [rooms.wing]}
  errors: [{code: unknown-column, file: load.sql, text: geust}]

- id: routine-tsql-dynamic-sql
  about: SQL in a constant string is read; SQL built at run time is no error.
  dialect: tsql
  files:
    tables.sql: *tsql_tables
    dynamic.sql: |
      CREATE PROCEDURE dbo.run_all @table sysname AS
      BEGIN
        EXEC ('INSERT INTO dbo.wing_list (label) SELECT wing FROM dbo.rooms WHERE wing <> ''closed''');
        EXEC sp_executesql
          N'INSERT INTO dbo.guest_list (label) SELECT guest FROM dbo.bookings WHERE room_no = @n',
          N'@n int', @n = 12;
        DECLARE @sql nvarchar(max) = N'INSERT INTO ' + QUOTENAME(@table) + N' SELECT * FROM dbo.rooms';
        EXEC (@sql);
      END
  direct: {wing_list.label: [rooms.wing], guest_list.label: [bookings.guest]}
  rows: {guest_list: [bookings.room_no]}

- id: routine-plpgsql-variables
  about: Values flow through SELECT INTO, assignments and a row variable; variables are not unknown columns.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: &postgres_tables |
      CREATE TABLE guests (guest_id int, given text, family text, email text, phone text);
      CREATE TABLE rooms (room_no int, wing text, outlook text);
      CREATE TABLE cards (line1 text, line2 text);
      CREATE TABLE notes (body text);
    print_card.sql: |
      CREATE FUNCTION print_card(p_guest int) RETURNS void LANGUAGE plpgsql AS $body$
      DECLARE
        v_first guests.given%TYPE;
        v_last text;
        v_line text := '';
        v_room rooms%ROWTYPE;
      BEGIN
        SELECT given, family INTO STRICT v_first, v_last FROM guests WHERE guest_id = p_guest;
        SELECT * INTO v_room FROM rooms LIMIT 1;
        v_line := v_first || ' ' || v_last;
        INSERT INTO cards VALUES (v_line, v_room.wing);
      EXCEPTION WHEN too_many_rows THEN
        RAISE NOTICE 'guest % is listed twice; skipped', p_guest;
      END
      $body$;
  origins: {cards.line1: [guests.given, guests.family], cards.line2: [rooms.wing]}

- id: routine-plpgsql-variable-reused
  about: A variable that is overwritten gives each statement only the value that it holds then.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: *postgres_tables
    job.sql: |
      DO $$
      DECLARE held text;
      BEGIN
        SELECT email INTO held FROM guests;
        INSERT INTO notes VALUES (held);
        held := (SELECT max(wing) FROM rooms);
        INSERT INTO cards (line1) VALUES (held);
      END $$;
  origins: {notes.body: [guests.email], cards.line1: [rooms.wing]}

- id: routine-plpgsql-do-block-ddl
  about: DDL inside a DO block changes the schema that later statements see.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: *postgres_tables
    upgrade.sql: |
      DO $$
      BEGIN
        IF NOT EXISTS (SELECT 1 FROM information_schema.columns WHERE column_name = 'contact') THEN
          ALTER TABLE guests ADD COLUMN contact text;
        END IF;
        UPDATE guests SET contact = email || ' / ' || phone;
      END
      $$ LANGUAGE plpgsql;
      CREATE VIEW contacts AS SELECT contact FROM guests;
  origins: {contacts.contact: [guests.email, guests.phone]}

- id: routine-plpgsql-loops
  about: Each field of a FOR loop's record, and each target of a FETCH, has its own source.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: *postgres_tables
    fill.sql: |
      CREATE PROCEDURE fill() AS $$
      DECLARE
        g record;
        views CURSOR FOR SELECT wing, outlook FROM rooms;
        a text;
        b text;
      BEGIN
        <<each_guest>>
        FOR g IN SELECT family AS who, email FROM guests ORDER BY guest_id LOOP
          CONTINUE each_guest WHEN g.who IS NULL;
          INSERT INTO cards (line2, line1) VALUES (g.email, upper(g.who));
        END LOOP each_guest;
        OPEN views;
        LOOP
          FETCH views INTO a, b;
          EXIT WHEN NOT FOUND;
          INSERT INTO notes VALUES (b);
        END LOOP;
        CLOSE views;
      END;
      $$ LANGUAGE plpgsql;
  origins: {cards.line1: [guests.family], cards.line2: [guests.email], notes.body: [rooms.outlook]}

- id: routine-postgres-table-functions
  about: RETURNS TABLE names a function's columns, which its query fills by position.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: *postgres_tables
    functions.sql: |
      CREATE FUNCTION reach(p_id int) RETURNS TABLE (who text, how text) LANGUAGE plpgsql AS $$
      BEGIN
        RETURN QUERY SELECT g.family, g.email FROM guests g WHERE g.guest_id = p_id;
        RETURN QUERY SELECT g.family, g.phone FROM guests g WHERE g.guest_id = p_id;
      END $$;
      CREATE FUNCTION wings() RETURNS TABLE (part text) LANGUAGE sql STABLE AS 'SELECT wing FROM rooms';
    v.sql: |
      CREATE VIEW v AS SELECT * FROM reach(1) CROSS JOIN wings();
  columns: {v: [who, how, part]}
  origins: {v.who: [guests.family], v.how: [guests.email, guests.phone], v.part: [rooms.wing]}

- id: routine-plpgsql-trigger
  about: NEW is a row of the table that the trigger is on, to read and to assign.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE guests (given text, family text, sort_key text);
      CREATE TABLE audit (who text, action text);
    function.sql: |
      CREATE FUNCTION on_guest() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        NEW.sort_key := lower(NEW.family || NEW.given);
        INSERT INTO audit (who, action) VALUES (NEW.family, TG_OP);
        RETURN NEW;
      END $$;
    trigger.sql: |
      CREATE TRIGGER guests_in BEFORE INSERT OR UPDATE ON guests FOR EACH ROW EXECUTE FUNCTION on_guest();
  direct: {guests.sort_key: [guests.family, guests.given], audit.who: [guests.family], audit.action: []}

- id: routine-plpgsql-dynamic-sql
  about: EXECUTE of a constant is read; EXECUTE of a formatted string is no error.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: *postgres_tables
    dynamic.sql: |
      CREATE PROCEDURE run_all(p_table text) LANGUAGE plpgsql AS $outer$
      BEGIN
        EXECUTE 'INSERT INTO notes SELECT wing || ''!'' FROM rooms';
        EXECUTE $q$INSERT INTO cards (line1) SELECT email FROM guests WHERE guest_id = $1$q$ USING 1;
        EXECUTE format('CREATE TABLE %I AS SELECT * FROM rooms', p_table);
      END
      $outer$;
  direct: {notes.body: [rooms.wing], cards.line1: [guests.email]}
  rows: {cards: [guests.guest_id]}

- id: routine-error-in-quoted-body
  about: An error inside a dollar-quoted body is placed in the file, not in the string.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: *postgres_tables
    function.sql: |
      -- Copies addresses for the front desk.
      CREATE FUNCTION copy_mail(wanted int) RETURNS void LANGUAGE sql AS $$
        INSERT INTO notes
        SELECT emial FROM guests WHERE guest_id = wanted;
      $$;
  errors: [{code: unknown-column, file: function.sql, text: emial}]

- id: routine-sqlite-trigger
  about: The statements between a trigger's BEGIN and END read the NEW row.
  checked: sqlite
  dialect: sqlite
  files:
    schema.sql: |
      CREATE TABLE guests (family TEXT, email TEXT);
      CREATE TABLE mailing (address TEXT);
      CREATE TABLE audit (who TEXT);
      CREATE TRIGGER guests_in AFTER INSERT ON guests WHEN NEW.email IS NOT NULL
      BEGIN
        INSERT INTO mailing VALUES (CASE WHEN NEW.family <> '' THEN lower(NEW.email) END);
        INSERT INTO audit SELECT new.family;
      END;
      CREATE VIEW addresses AS SELECT address FROM mailing;
  direct: {mailing.address: [guests.email], audit.who: [guests.family]}
  origins: {addresses.address: [guests.email]}

- id: routine-plsql-package
  about: The procedures of a package body count, with their cursor loops and SELECT INTO.
  dialect: oracle
  files:
    tables.sql: &oracle_tables |
      CREATE TABLE bookings (booking_id NUMBER, guest VARCHAR2(80), price NUMBER, deposit NUMBER);
      CREATE TABLE invoices (payer VARCHAR2(80), amount NUMBER);
      CREATE TABLE daily (held NUMBER, taken_on DATE);
    billing.pks: |
      CREATE OR REPLACE PACKAGE billing AS
        c_tax CONSTANT NUMBER := 1.2;
        PROCEDURE raise_invoices(p_from IN NUMBER);
        PROCEDURE close_day;
      END billing;
      /
    billing.pkb: |
      CREATE OR REPLACE PACKAGE BODY billing AS
        PROCEDURE raise_invoices(p_from IN NUMBER) IS
          CURSOR c_due IS SELECT guest, price * c_tax AS gross FROM bookings WHERE booking_id >= p_from;
        BEGIN
          FOR r IN c_due LOOP
            INSERT INTO invoices (amount, payer) VALUES (r.gross, r.guest);
          END LOOP;
        END raise_invoices;

        PROCEDURE close_day IS
          v_held bookings.deposit%TYPE;
        BEGIN
          SELECT SUM(deposit) INTO v_held FROM bookings;
          INSERT INTO daily VALUES (NVL(v_held, 0), SYSDATE);
          COMMIT;
        EXCEPTION
          WHEN OTHERS THEN ROLLBACK; RAISE;
        END close_day;
      END billing;
      /
  direct: {daily.taken_on: []}
  origins: {invoices.amount: [bookings.price], invoices.payer: [bookings.guest], daily.held: [bookings.deposit]}

- id: routine-plsql-block-and-trigger
  about: An anonymous block with EXECUTE IMMEDIATE counts, and :NEW is a row rather than a placeholder.
  dialect: oracle
  files:
    tables.sql: *oracle_tables
    install.sql: |
      BEGIN
        EXECUTE IMMEDIATE 'TRUNCATE TABLE daily';
        EXECUTE IMMEDIATE q'[INSERT INTO daily (held) SELECT deposit FROM bookings WHERE guest <> 'staff']';
      END;
      /
      CREATE OR REPLACE TRIGGER bookings_in AFTER INSERT ON bookings FOR EACH ROW
      BEGIN
        INSERT INTO invoices (payer, amount) VALUES (:NEW.guest, :NEW.price - :NEW.deposit);
      END;
      /
  direct:
    daily.held: [bookings.deposit]
    invoices.payer: [bookings.guest]
    invoices.amount: [bookings.price, bookings.deposit]
  rows: {daily: [bookings.guest]}

- id: routine-mysql-cursor-and-trigger
  about: A MySQL procedure's cursor, handler and labelled loop are read, as is a trigger that sets NEW.
  dialect: mysql
  files:
    tables.sql: |
      CREATE TABLE bookings (guest varchar(80), price decimal(8,2), nights int, nightly decimal(8,2));
      CREATE TABLE invoices (payer varchar(80), amount decimal(8,2));
    routines.sql: |
      DELIMITER //
      CREATE DEFINER = `app`@`%` PROCEDURE raise_invoices(IN p_least int)
      MODIFIES SQL DATA
      BEGIN
        DECLARE finished int DEFAULT 0;
        DECLARE v_who varchar(80);
        DECLARE v_sum decimal(8,2);
        DECLARE due CURSOR FOR SELECT guest, price FROM bookings WHERE nights >= p_least;
        DECLARE CONTINUE HANDLER FOR NOT FOUND SET finished = 1;
        OPEN due;
        next_row: LOOP
          FETCH due INTO v_who, v_sum;
          IF finished THEN LEAVE next_row; END IF;
          INSERT INTO invoices SET amount = v_sum, payer = v_who;
        END LOOP next_row;
        CLOSE due;
      END //
      CREATE TRIGGER bookings_in BEFORE INSERT ON bookings FOR EACH ROW
        SET NEW.nightly = NEW.price / NEW.nights //
      DELIMITER ;
  direct: {bookings.nightly: [bookings.price, bookings.nights]}
  origins: {invoices.payer: [bookings.guest], invoices.amount: [bookings.price]}

- id: routine-bigquery-scripting
  about: Script variables, temporary tables, IF and FOR … IN carry values, and variables are not columns.
  dialect: bigquery
  files:
    tables.sql: |
      CREATE TABLE hotel.bookings (guest STRING, price NUMERIC, deposit NUMERIC, arrives DATE);
    nightly.sql: |
      DECLARE run_day DATE DEFAULT CURRENT_DATE();
      DECLARE held NUMERIC;
      SET held = (SELECT SUM(deposit) FROM hotel.bookings);
      CREATE TEMP TABLE today AS SELECT guest, price FROM hotel.bookings WHERE arrives = run_day;
      BEGIN
        IF held > 0 THEN
          CREATE OR REPLACE TABLE hotel.arrivals AS SELECT guest, held AS all_deposits, run_day AS day FROM today;
        END IF;
        FOR b IN (SELECT price AS due FROM today) DO
          INSERT INTO hotel.invoices (amount) VALUES (b.due);
        END FOR;
      EXCEPTION WHEN ERROR THEN
        RAISE USING MESSAGE = @@error.message;
      END;
  columns: {hotel.arrivals: [guest, all_deposits, day]}
  direct: {hotel.arrivals.day: []}
  origins:
    hotel.arrivals.guest: [hotel.bookings.guest]
    hotel.arrivals.all_deposits: [hotel.bookings.deposit]
    hotel.invoices.amount: [hotel.bookings.price]

- id: routine-snowflake-scripting
  about: In a Snowflake procedure :name is the variable, and a JavaScript body beside it is no error.
  dialect: snowflake
  files:
    tables.sql: |
      CREATE TABLE bookings (guest string, price number, deposit number, nights int);
    procedures.sql: |
      CREATE OR REPLACE PROCEDURE greet() RETURNS string LANGUAGE JAVASCRIPT AS
      $$
        var rows = [1, 2].map(function (n) { return n * 2; }); // isn't SQL
        return 'hello';
      $$;

      CREATE OR REPLACE PROCEDURE close_day(least_nights int) RETURNS string LANGUAGE SQL EXECUTE AS CALLER AS
      $$
      DECLARE
        held number DEFAULT 0;
      BEGIN
        SELECT SUM(deposit) INTO :held FROM bookings;
        LET best number := (SELECT MAX(price) FROM bookings);
        IF (held > 0) THEN
          INSERT INTO daily (held, best) VALUES (:held, :best);
        END IF;
        INSERT INTO long_stays (who) SELECT guest FROM bookings WHERE nights >= :least_nights;
        RETURN 'closed';
      END;
      $$;
  direct: {long_stays.who: [bookings.guest]}
  origins: {daily.held: [bookings.deposit], daily.best: [bookings.price]}
  rows: {long_stays: [bookings.nights]}

- id: session-variable-holds-a-statement
  dialect: snowflake
  files:
    a.sql: |
      SET job = 'CREATE TABLE g AS SELECT x FROM t';
      EXECUTE IMMEDIATE $job;
  direct: {g.x: [t.x]}
  warnings: []
