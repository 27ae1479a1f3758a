local function on_lens(action)
  return function(command)
    action(command.arguments[1])
  end
end

local function show_lenses(_, buffer)
  if vim.lsp.codelens.enable then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  -- Neovim 0.11 refreshes them only when asked.
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
  vim.api.nvim_create_autocmd({ "TextChanged", "InsertLeave" }, {
    group = vim.api.nvim_create_augroup("rilm.lenses." .. buffer, {}),
    buffer = buffer,
    callback = refresh,
  })
  refresh()
end

---@type vim.lsp.Config
return {
  cmd = { "rilm", "lsp" },
  filetypes = { "mlir" },
  root_markers = { "rilm.toml", ".git" },
  on_attach = show_lenses,
  commands = {
    ["rilm.showLowered"] = on_lens(require("rilm.lowered").show),
    ["rilm.run"] = on_lens(require("rilm.run").run),
    ["rilm.test"] = on_lens(require("rilm.run").test),
  },
}
