club:
  target: dev
  outputs:
    dev:
      type: postgres
