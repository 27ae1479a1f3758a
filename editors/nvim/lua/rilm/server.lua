local M = {}

M.install_advice = "Run `cargo install --locked --path cli` in rilm's repository, "
  .. "or name the program with vim.lsp.config('rilm', { cmd = { '/path/to/rilm', 'lsp' } })."

--- The client attached to a buffer. Tells the user if there is none.
function M.client(buffer)
  local client = vim.lsp.get_clients({ name = "rilm", bufnr = buffer })[1]
  if not client then
    vim.notify("rilm: no server is attached to this buffer; see :checkhealth rilm", vim.log.levels.ERROR)
  end
  return client
end

--- Calls `action({ uri, function })` for the last function that starts at or above the cursor.
function M.with_function_at_cursor(action)
  local buffer, cursor_line = vim.api.nvim_get_current_buf(), vim.fn.line(".") - 1
  local client = M.client(buffer)
  if not client then
    return
  end
  local uri = vim.uri_from_bufnr(buffer)
  client:request("textDocument/codeLens", { textDocument = { uri = uri } }, function(_, lenses)
    local name, nearest = nil, -1
    for _, lens in ipairs(lenses or {}) do
      local line = lens.range.start.line
      local candidate = vim.tbl_get(lens, "command", "arguments", 1, "function")
      if candidate and line <= cursor_line and line > nearest then
        name, nearest = candidate, line
      end
    end
    if not name then
      return vim.notify("rilm: the cursor is not in a function", vim.log.levels.WARN)
    end
    action({ uri = uri, ["function"] = name })
  end, buffer)
end

return M
