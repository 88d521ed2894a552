-- Prints, as JSON, the hover on `net` in report.sql and the diagnostics of the closed file broken.sql.
vim.cmd.edit("report.sql")
assert(vim.wait(30000, function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end), "no server")
local client = vim.lsp.get_clients({ bufnr = 0 })[1]

vim.fn.search([[\<net\>]])
local at = vim.lsp.util.make_position_params(0, client.offset_encoding)
local hover = client:request_sync("textDocument/hover", at, 30000, 0).result

assert(vim.wait(30000, function() return #vim.diagnostic.get() > 0 end), "no diagnostics")
local diagnostics = vim.tbl_map(function(found)
  return { file = vim.fs.basename(vim.api.nvim_buf_get_name(found.bufnr)), code = found.code, line = found.lnum }
end, vim.diagnostic.get())

io.write(vim.json.encode({ encoding = client.offset_encoding, hover = hover, diagnostics = diagnostics }))
