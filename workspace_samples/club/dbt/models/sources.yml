sources:
  - name: club
    tables:
      - name: members
