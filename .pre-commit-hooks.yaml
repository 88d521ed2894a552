- id: headwater
  name: headwater check
  description: Finds unknown columns and other mistakes in SQL, across files.
  entry: headwater check
  language: python
  # A change in one file can break another, so the whole folder is checked.
  pass_filenames: false
  files: '(?i)\.(sql|hql|ddl|psql|pgsql|tsql|prc|pks|pkb|ya?ml|csv)$|(^|/)headwater\.toml$'
