# What a folder means: scripts, migrations, client syntax, placeholders and detection.

- id: script-temp-tables-are-private
  about: Two scripts use one name for different temporary tables, and their lineage does not mix.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE books (title text, isbn text);
      CREATE TABLE films (title text, studio text);
    books_job.sql: |
      CREATE TEMP TABLE scratch AS SELECT title, isbn FROM books;
      CREATE TABLE book_list AS SELECT * FROM scratch;
    films_job.sql: |
      CREATE TEMPORARY TABLE scratch AS SELECT studio, title FROM films;
      CREATE TABLE film_list AS SELECT * FROM scratch;
  columns: {book_list: [title, isbn], film_list: [studio, title]}
  direct: {book_list.title: [scratch.title]}
  origins: {book_list.title: [books.title], film_list.title: [films.title]}

- id: script-temp-table-hides-real-table
  about: A temporary table hides a real one only in its own script, and only once it exists.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE books (title text, subtitle text);
    a_job.sql: |
      CREATE TEMP TABLE books AS SELECT subtitle AS title FROM books;
      CREATE TABLE inside AS SELECT * FROM books;
    b_other.sql: |
      CREATE VIEW outside AS SELECT * FROM books;
  columns: {inside: [title], outside: [title, subtitle]}
  origins: {inside.title: [books.subtitle], outside.title: [books.title]}

- id: script-temp-name-reused
  about: After DROP and a second CREATE, earlier readers keep the first table and later ones get the second.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE books (title text);
      CREATE TABLE authors (pen_name text, country text);
    job.sql: |
      CREATE TEMP TABLE scratch AS SELECT title AS label FROM books;
      CREATE TABLE first_out AS SELECT * FROM scratch;
      DROP TABLE scratch;
      SELECT pen_name AS label, country INTO TEMP scratch FROM authors;
      CREATE TABLE second_out AS SELECT * FROM scratch;
  columns: {first_out: [label], second_out: [label, country]}
  origins: {first_out.label: [books.title], second_out.label: [authors.pen_name]}

- id: script-drop-and-recreate
  about: A dropped table's loads go with it, and a leading DROP IF EXISTS removes nothing.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE books (title text, subtitle text, isbn text);
    job.sql: |
      DROP TABLE IF EXISTS shelf CASCADE;
      CREATE TABLE shelf AS SELECT title AS label FROM books;
      DROP TABLE shelf;
      CREATE TABLE shelf AS SELECT isbn, subtitle AS label FROM books;
    a_reader.sql: |
      CREATE VIEW reader AS SELECT * FROM shelf;
  columns: {shelf: [isbn, label], reader: [isbn, label]}
  origins: {reader.label: [books.subtitle]}

- id: script-alter-add-drop-rename
  about: Added, dropped and renamed columns change the table, and a renamed column keeps its sources.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE books (book_id int, title text, isbn text);
      CREATE TABLE reviews (book_id int, verdict text);
    job.sql: |
      CREATE TABLE shelf AS SELECT book_id, isbn, title FROM books;
      ALTER TABLE shelf ADD COLUMN blurb text, DROP COLUMN isbn;
      ALTER TABLE shelf RENAME COLUMN title TO heading;
      UPDATE shelf s SET blurb = r.verdict FROM reviews r WHERE r.book_id = s.book_id;
  columns: {shelf: [book_id, heading, blurb]}
  direct: {shelf.heading: [books.title], shelf.blurb: [reviews.verdict]}

- id: script-column-exists-only-for-a-time
  about: A column is unknown before it is added and after it is dropped, and fine in between.
  checked: postgres
  dialect: postgres
  files:
    job.sql: |
      CREATE TABLE books (title text, legacy_code text);
      CREATE TABLE too_early AS SELECT edition FROM books;
      ALTER TABLE books ADD edition text;
      CREATE TABLE in_time AS SELECT edition, legacy_code FROM books;
      ALTER TABLE books DROP COLUMN legacy_code;
      CREATE TABLE too_late AS SELECT legacy_code FROM books;
  columns: {books: [title, edition], in_time: [edition, legacy_code]}
  direct: {in_time.edition: [books.edition]}
  errors:
    - {code: unknown-column, file: job.sql, text: edition}
    - {code: unknown-column, file: job.sql, text: legacy_code}

- id: script-migrations-in-natural-order
  about: V2 applies before V10, and the last definition of a view is the view.
  checked: postgres
  dialect: postgres
  files:
    migrations/V1__books.sql: |
      CREATE TABLE books (title text);
    migrations/V2__subtitle.sql: |
      ALTER TABLE books ADD COLUMN subtitle text;
      CREATE VIEW labels AS SELECT title AS label FROM books;
    migrations/V10__isbn.sql: |
      ALTER TABLE books ADD COLUMN isbn text;
      CREATE OR REPLACE VIEW labels AS SELECT subtitle AS label, isbn FROM books;
  columns: {books: [title, subtitle, isbn], labels: [label, isbn]}
  direct: {labels.label: [books.subtitle]}

- id: script-migration-checked-in-its-own-time
  about: A backfill may read a column that a later migration drops; a report may not.
  checked: postgres
  dialect: postgres
  files:
    migrations/001_members.sql: |
      CREATE TABLE members (member_id int, mail text);
    migrations/002_contacts.sql: |
      CREATE TABLE contacts (member_id int, address text);
      INSERT INTO contacts SELECT member_id, mail FROM members;
    migrations/003_drop_mail.sql: |
      ALTER TABLE members DROP COLUMN mail;
    reports/mailing.sql: |
      CREATE VIEW mailing AS SELECT mail FROM members;
  columns: {members: [member_id]}
  direct: {contacts.member_id: [members.member_id]}
  errors: [{code: unknown-column, file: reports/mailing.sql, text: mail}]

- id: script-down-files-change-nothing
  about: Down and rollback files leave the schema as the up files made it.
  checked: postgres
  dialect: postgres
  files:
    migrations/0001_books.up.sql: |
      CREATE TABLE books (title text);
    migrations/0001_books.down.sql: |
      DROP TABLE books;
    migrations/0002_isbn.up.sql: |
      ALTER TABLE books ADD COLUMN isbn text;
      CREATE VIEW labels AS SELECT isbn AS label FROM books;
    migrations/0002_isbn.down.sql: |
      DROP VIEW labels;
      ALTER TABLE books DROP COLUMN isbn;
    migrations/0003_relabel.up.sql: |
      CREATE OR REPLACE VIEW labels AS SELECT title AS label FROM books;
    migrations/0003_relabel_rollback.sql: |
      CREATE OR REPLACE VIEW labels AS SELECT isbn AS label FROM books;
  columns: {books: [title, isbn], labels: [label]}
  direct: {labels.label: [books.title]}

- id: script-build-then-rename
  about: A table built under another name and renamed into place brings its lineage along.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE books (title text, isbn text);
    job.sql: |
      BEGIN;
      CREATE TABLE catalogue_next AS SELECT isbn, upper(title) AS heading FROM books;
      DROP TABLE IF EXISTS catalogue;
      ALTER TABLE catalogue_next RENAME TO catalogue;
      COMMIT;
    a_reader.sql: |
      CREATE VIEW reader AS SELECT * FROM catalogue;
  columns: {catalogue: [isbn, heading], reader: [isbn, heading]}
  origins: {catalogue.heading: [books.title], reader.isbn: [books.isbn]}

- id: script-sqlite-table-rebuild
  about: The copy, drop and rename by which SQLite changes a table is no cycle, and leaves the new columns.
  checked: sqlite
  dialect: sqlite
  files:
    migrations/1_init.sql: |
      CREATE TABLE loans (id INTEGER PRIMARY KEY AUTOINCREMENT, who TEXT, note TEXT);
    migrations/2_rebuild.sql: |
      PRAGMA foreign_keys = OFF;
      CREATE TABLE new_loans (id INTEGER PRIMARY KEY AUTOINCREMENT, borrower TEXT NOT NULL);
      INSERT INTO new_loans (id, borrower) SELECT id, who FROM loans;
      DROP TABLE loans;
      ALTER TABLE new_loans RENAME TO loans;
    migrations/3_view.sql: |
      CREATE VIEW borrowers AS SELECT * FROM loans;
  columns: {loans: [id, borrower], borrowers: [id, borrower]}
  direct: {borrowers.borrower: [loans.borrower]}

- id: script-swap-and-clone
  about: SWAP WITH and CLONE carry the lineage of the data that they move.
  dialect: snowflake
  files:
    job.sql: |
      CREATE TABLE IF NOT EXISTS mart.catalogue (isbn string, heading string);
      CREATE OR REPLACE TRANSIENT TABLE mart.catalogue_next AS SELECT isbn, title AS heading FROM landing.books;
      ALTER TABLE mart.catalogue_next SWAP WITH mart.catalogue;
      CREATE OR REPLACE TABLE backup.catalogue_copy CLONE mart.catalogue;
  columns: {backup.catalogue_copy: [isbn, heading]}
  origins: {mart.catalogue.heading: [landing.books.title], backup.catalogue_copy.heading: [landing.books.title]}

- id: script-like-adds-no-edge
  about: LIKE copies a table's columns and none of its data.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE books (title text, isbn text);
      CREATE TABLE gifts (heading text);
    job.sql: |
      CREATE TABLE incoming (batch int, LIKE books INCLUDING DEFAULTS);
      INSERT INTO incoming (title) SELECT heading FROM gifts;
  columns: {incoming: [batch, title, isbn]}
  direct: {incoming.title: [gifts.heading], incoming.isbn: []}

- id: script-use-database
  about: USE picks the database in which later unqualified names are made and found.
  dialect: mysql
  files:
    tables.sql: |
      USE shop;
      CREATE TABLE people (email varchar(80), basket int);
      USE payroll;
      CREATE TABLE people (salary int, email varchar(80));
    views.sql: |
      USE payroll;
      CREATE VIEW staff AS SELECT * FROM people;
      USE shop;
      CREATE VIEW buyers AS SELECT * FROM people;
  columns: {payroll.staff: [salary, email], shop.buyers: [email, basket]}
  direct: {payroll.staff.email: [payroll.people.email], shop.buyers.email: [shop.people.email]}

- id: script-search-path
  about: An unqualified name is the first match along the search path in force at that statement.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE SCHEMA live;
      CREATE SCHEMA archive;
      CREATE SCHEMA report;
      CREATE TABLE live.books (title text, isbn text);
      CREATE TABLE archive.books (box text, title text);
    views.sql: |
      SET search_path TO report, archive, live;
      CREATE VIEW old_books AS SELECT * FROM books;
      SET search_path = report, live, archive;
      CREATE VIEW new_books AS SELECT * FROM books;
  columns: {report.old_books: [box, title], report.new_books: [title, isbn]}
  direct: {report.old_books.title: [archive.books.title], report.new_books.title: [live.books.title]}

- id: script-go-batches
  about: GO ends a batch in any case and with a count, but not in a comment; a temporary table outlives it.
  dialect: tsql
  files:
    deploy.sql: |
      SET ANSI_NULLS ON
      GO
      CREATE TABLE [dbo].[Books] ([Title] nvarchar(200) NOT NULL, [Isbn] char(13) NULL) ON [PRIMARY]
      go
      IF OBJECT_ID('tempdb..#picked') IS NOT NULL DROP TABLE #picked
      SELECT Title AS Heading INTO #picked FROM dbo.Books
      GO
      INSERT INTO dbo.Window_Display (Caption) SELECT Heading FROM #picked
      GO 2
      CREATE OR ALTER VIEW dbo.Codes AS
      SELECT Isbn
      /* not yet:
      GO
      */
      FROM dbo.Books
      GO
  direct: {dbo.Codes.Isbn: [dbo.Books.Isbn]}
  origins: {dbo.Window_Display.Caption: [dbo.Books.Title]}

- id: script-mysql-delimiter
  about: DELIMITER changes what ends a statement, until it is set back.
  dialect: mysql
  files:
    schema.sql: |
      # catalogue; keep in step with the shop's tills
      CREATE TABLE `books` (`title` varchar(200), `isbn` char(13)) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
      DELIMITER $$
      CREATE PROCEDURE touch() BEGIN DO 1; DO 2; END$$
      CREATE VIEW inside AS SELECT title FROM books$$
      DELIMITER ;
      CREATE VIEW afterwards AS SELECT CONCAT(isbn, '$$', 'it\'s;') AS code FROM books;
  direct: {inside.title: [books.title], afterwards.code: [books.isbn]}

- id: script-psql-meta-commands
  about: Backslash commands end at the line's end, and psql variables are values.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE loans (borrower text, due date, renewals int);
    overdue.psql: |
      \set ON_ERROR_STOP on
      \set cutoff '2025-01-01'
      \set most 3
      \echo building the list
      CREATE TABLE overdue AS
      SELECT borrower::varchar(40) AS who, :'cutoff'::date AS checked_on
      FROM loans WHERE due < :'cutoff' AND renewals <= :most;
      \timing off
      CREATE VIEW reminders AS SELECT who FROM overdue \g
      \echo done
  columns: {overdue: [who, checked_on]}
  direct: {overdue.who: [loans.borrower], overdue.checked_on: []}
  origins: {reminders.who: [loans.borrower]}
  rows: {overdue: [loans.due, loans.renewals]}

- id: script-copy-data-is-not-sql
  about: The rows after COPY … FROM stdin are data, whatever quotes and keywords they hold.
  checked: postgres
  dialect: postgres
  files:
    dump.sql: |
      CREATE TABLE public.books (book_id integer, title text);
      COPY public.books (book_id, title) FROM stdin WITH (FORMAT csv);
      1,The Miller's Tale
      2,x; DROP TABLE public.books; /* a memoir
      3,$$ and how to keep them
      \.

      CREATE VIEW public.titles AS SELECT * FROM public.books;
  columns: {titles: [book_id, title]}
  direct: {titles.title: [books.title]}

- id: script-sqlplus
  about: SQL*Plus commands are skipped, a lone slash ends a statement, and &name is a value.
  dialect: oracle
  files:
    install.sql: |
      SET SERVEROUTPUT ON SIZE UNLIMITED
      WHENEVER SQLERROR EXIT FAILURE
      REM the branch's loan tables
      PROMPT Creating the library's objects
      CREATE TABLE loans (borrower VARCHAR2(40), fine NUMBER(8,2), days_late NUMBER, branch NUMBER)
      /
      CREATE OR REPLACE FORCE VIEW daily_fines AS
      SELECT borrower,
             fine
             / days_late AS per_day
      FROM loans
      WHERE branch = &branch_no
      /
      SHOW ERRORS
      CREATE VIEW debtors AS SELECT borrower FROM daily_fines;
      EXIT
  direct: {daily_fines.per_day: [loans.fine, loans.days_late]}
  origins: {debtors.borrower: [loans.borrower]}
  rows: {daily_fines: [loans.branch]}

- id: script-placeholders-are-values
  about: A placeholder that is spelt like a column is still a value.
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE loans (borrower text, day date, branch int);
    job.sql: |
      CREATE TABLE picked AS
      SELECT borrower, ${day} AS a, :day AS b, $(day) AS c, '${day}' AS d
      FROM loans WHERE branch = ${branch_no} LIMIT ${most};
  columns: {picked: [borrower, a, b, c, d]}
  direct: {picked.borrower: [loans.borrower], picked.a: [], picked.b: [], picked.c: [], picked.d: []}
  rows: {picked: [loans.branch]}

- id: script-placeholder-in-part-of-a-name
  about: A name that holds a placeholder is the same relation wherever it is spelt the same.
  dialect: spark
  files:
    a_publish.sql: |
      CREATE TABLE mart.daily AS SELECT * FROM ${env}_stage.loans_${day};
    b_stage.sql: |
      CREATE TABLE ${env}_stage.loans_${day} AS SELECT borrower AS who, fine FROM landing.loans;
  columns: {mart.daily: [who, fine]}
  origins: {mart.daily.who: [landing.loans.borrower]}

- id: script-placeholder-name-is-private
  about: A table named only by a placeholder is a different table in each file.
  dialect: spark
  files:
    books_job.sql: |
      CREATE TABLE ${target} AS SELECT title AS label FROM books;
      CREATE TABLE book_list AS SELECT * FROM ${target};
    films_job.sql: |
      CREATE TABLE ${target} AS SELECT studio AS label, released FROM films;
      CREATE TABLE film_list AS SELECT * FROM ${target};
  columns: {book_list: [label], film_list: [label, released]}
  origins: {book_list.label: [books.title], film_list.label: [films.studio]}

- id: script-variables-give-names
  about: With values from the settings, placeholders name real tables, whose columns are then checked.
  dialect: tsql
  files:
    headwater.toml: |
      [variables]
      area = "lending"
      source = "lending.loans"
    tables.sql: |
      CREATE TABLE lending.loans (borrower varchar(40), fine money);
      CREATE TABLE archive.loans (box int);
    views.sql: |
      CREATE VIEW dbo.by_schema AS SELECT * FROM [$(area)].loans;
      GO
      CREATE VIEW dbo.by_name AS SELECT * FROM $(source);
      GO
      CREATE VIEW dbo.typo AS SELECT '$(source)' AS origin, fien FROM $(source);
  columns: {by_schema: [borrower, fine], by_name: [borrower, fine]}
  direct: {by_schema.fine: [lending.loans.fine], by_name.borrower: [lending.loans.borrower]}
  errors: [{code: unknown-column, file: views.sql, text: fien}]

- id: script-broken-statement-between-good-ones
  about: A broken statement gets one error, and the statements around it keep their lineage.
  checked: postgres
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE books (title text, isbn text);
    views.sql: |
      CREATE VIEW earlier AS SELECT title FROM books;
      CREATE VIEW broken AS SELECT title || FROM books WHERE AND isbn;
      CREATE VIEW later AS SELECT isbn FROM books;
  direct: {earlier.title: [books.title], later.isbn: [books.isbn]}
  errors: [{code: syntax, file: views.sql}]

- id: script-unclosed-bracket-and-quote
  about: An unclosed bracket or quote does not swallow the statements after it.
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE books (title text, isbn text);
    bracket.sql: |
      CREATE VIEW open_bracket AS SELECT upper(title FROM books;

      CREATE VIEW after_bracket AS SELECT isbn FROM books;
    quote.sql: |
      CREATE VIEW before_quote AS SELECT title FROM books;

      CREATE VIEW open_quote AS SELECT title FROM books WHERE isbn = '978;

      CREATE VIEW after_quote AS SELECT isbn FROM books;
  direct: {after_bracket.isbn: [books.isbn], before_quote.title: [books.title], after_quote.isbn: [books.isbn]}
  errors: [{code: syntax, file: bracket.sql}, {code: syntax, file: quote.sql}]

- id: script-mistake-reported-once
  about: Readers of a misspelt column, and of a view that does not parse, get no error of their own.
  dialect: postgres
  files:
    tables.sql: |
      CREATE TABLE books (title text, isbn text);
    typo.sql: |
      CREATE VIEW typo AS SELECT titel AS heading, isbn FROM books;
    broken.sql: |
      CREATE VIEW broken AS SELECT title, isbn FROM books WHERE = 1;
    readers.sql: |
      CREATE VIEW reads_typo AS SELECT heading, isbn FROM typo;
      CREATE VIEW reads_broken AS SELECT title FROM broken;
  origins: {reads_typo.isbn: [books.isbn]}
  errors: [{code: unknown-column, file: typo.sql, text: titel}, {code: syntax, file: broken.sql}]

- id: script-housekeeping-is-no-error
  about: Valid statements that move no data, and semicolons in strings and nested comments, cause no error.
  checked: postgres
  dialect: postgres
  files:
    schema.sql: |
      CREATE TYPE binding AS ENUM ('cloth', 'paper');
      CREATE DOMAIN isbn13 AS text CHECK (length(VALUE) = 13);
      CREATE SEQUENCE book_no START 100;
      CREATE TABLE books (book_id int DEFAULT nextval('book_no'), title text, cover binding, isbn isbn13);;
      ALTER TABLE ONLY books ADD CONSTRAINT books_key PRIMARY KEY (book_id);
      ALTER TABLE books ALTER COLUMN title SET STATISTICS 500;
      ALTER TABLE books ENABLE ROW LEVEL SECURITY;
      CREATE POLICY everyone ON books FOR SELECT USING (true);
      CREATE INDEX CONCURRENTLY books_title ON books (lower(title) text_pattern_ops);
      COMMENT ON COLUMN books.title IS $c$as printed; it's never translated$c$;
      /* outer /* inner; */ still a comment; DROP TABLE books; */
      GRANT SELECT (title) ON books TO PUBLIC;
      VACUUM (ANALYZE) books;
      CREATE MATERIALIZED VIEW titles AS SELECT title || E';\'' AS heading FROM books WITH NO DATA;
      REFRESH MATERIALIZED VIEW titles;
  columns: {books: [book_id, title, cover, isbn]}
  direct: {titles.heading: [books.title]}

- id: script-files-with-one-stem
  about: Query files that share a stem are named after their folders.
  dialect: bigquery
  files:
    daily_loans/query.sql: |
      SELECT borrower, fine FROM landing.loans
    debtors/query.sql: |
      SELECT borrower, SUM(fine) AS owed FROM daily_loans GROUP BY borrower
  columns: {daily_loans: [borrower, fine], debtors: [borrower, owed]}
  direct: {debtors.owed: [daily_loans.fine]}
  origins: {debtors.owed: [landing.loans.fine]}

- id: script-which-files-count
  about: Extensions match in any case; ignored files and other extensions are left out.
  dialect: postgres
  files:
    .gitignore: |
      build/
      *.old.sql
    Schema.DDL: |
      CREATE TABLE books (title text, isbn text);
    views/Titles.SQL: |
      CREATE VIEW titles AS SELECT * FROM books;
    views/codes.pgsql: |
      CREATE VIEW codes AS SELECT isbn FROM titles;
    views/titles.old.sql: |
      CREATE VIEW ignored_by_pattern AS SELECT gone FROM books;
    build/out.sql: |
      CREATE VIEW ignored_by_folder AS SELECT gone FROM books;
    notes.txt: |
      CREATE VIEW not_sql AS SELECT gone FROM books;
  columns: {titles: [title, isbn]}
  absent: [ignored_by_pattern, ignored_by_folder, not_sql]
  origins: {codes.isbn: [books.isbn]}

- id: script-bom-and-crlf
  about: A byte order mark and Windows line ends disturb neither GO nor the place of an error.
  dialect: tsql
  files:
    deploy.sql: "\uFEFFCREATE TABLE dbo.books (title nvarchar(200))\r\nGO\r\n\r\nCREATE VIEW dbo.v AS\r\nSELECT title,\r\n\ttitel AS other\r\nFROM dbo.books\r\nGO\r\n"
    empty.sql: ""
    comment.sql: "-- nothing here yet"
  direct: {dbo.v.title: [dbo.books.title]}
  errors: [{code: unknown-column, file: deploy.sql, text: titel}]

- id: script-dialect-from-settings
  about: The dialect in the settings applies; in MySQL, double quotes make a string.
  files:
    headwater.toml: |
      dialect = "mysql"
    v.sql: &double_quotes |
      CREATE TABLE books (title text, isbn text);
      CREATE VIEW v AS SELECT "title" AS label, isbn FROM books;
  columns: {v: [label, isbn]}
  direct: {v.label: [], v.isbn: [books.isbn]}

- id: script-dialect-flag-wins
  about: The flag wins over the settings; in PostgreSQL, double quotes make a name.
  checked: postgres
  dialect: postgres
  files:
    headwater.toml: |
      dialect = "mysql"
    v.sql: *double_quotes
  direct: {v.label: [books.title]}

- id: script-detect-tsql
  about: Brackets, TOP and GO mark a folder as T-SQL, for its plain files too.
  files:
    tables.sql: |
      CREATE TABLE [dbo].[Loans] ([Borrower] nvarchar(40), [Fine] money, [Due] datetime2)
      GO
      CREATE VIEW [dbo].[Worst] AS SELECT TOP (10) [Borrower] FROM [dbo].[Loans] ORDER BY [Fine] DESC
      GO
    plain.sql: |
      CREATE VIEW dbo.Doubled AS SELECT Twice = Fine * 2 FROM dbo.Loans
  columns: {Doubled: [Twice]}
  direct: {Worst.Borrower: [Loans.Borrower], Doubled.Twice: [Loans.Fine]}

- id: script-detect-bigquery
  about: Backticked project paths, INT64 and SELECT * EXCEPT mark a folder as BigQuery.
  files:
    schema.sql: |
      CREATE TABLE `city-library.lending.loans` (borrower STRING, card_no INT64, due DATE);
      CREATE VIEW `city-library.lending.open_loans` AS
      SELECT * EXCEPT (card_no), DATE_DIFF(CURRENT_DATE(), due, DAY) AS days_late
      FROM `city-library.lending.loans`;
  columns: {lending.open_loans: [borrower, due, days_late]}
  direct: {lending.open_loans.days_late: [lending.loans.due]}

- id: script-detect-snowflake
  about: VARIANT paths and LATERAL FLATTEN mark a folder as Snowflake, where `:name` after a column is a path.
  files:
    schema.sql: |
      CREATE OR REPLACE TRANSIENT TABLE feed (payload VARIANT, loaded_at TIMESTAMP_NTZ);
      CREATE OR REPLACE SECURE VIEW authors AS
      SELECT payload:isbn::string AS isbn, a.value:surname::string AS surname
      FROM feed, LATERAL FLATTEN(input => payload:authors) a;
  columns: {authors: [isbn, surname]}
  direct: {authors.isbn: [feed.payload], authors.surname: [feed.payload]}
