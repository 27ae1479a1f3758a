if vim.fn.has("nvim-0.11") == 0 then
  return vim.notify("rilm needs Neovim 0.11 or later", vim.log.levels.ERROR)
end

vim.treesitter.language.register("ir", "mlir")
vim.lsp.enable("rilm")

local views = { "loops", "llvm", "asm", "spirv" }

vim.api.nvim_create_user_command("RilmShow", function(call)
  local view = call.fargs[1] or views[1]
  if not vim.list_contains(views, view) then
    return vim.notify("rilm: the views are " .. table.concat(views, ", "), vim.log.levels.ERROR)
  end
  require("rilm.server").with_function_at_cursor(function(target)
    require("rilm.lowered").show(vim.tbl_extend("force", target, { view = view }))
  end)
end, {
  desc = "Show the function at the cursor lowered, in a window that follows the edits",
  nargs = "?",
  complete = function(start)
    return vim.tbl_filter(function(view)
      return vim.startswith(view, start)
    end, views)
  end,
})

vim.api.nvim_create_user_command("RilmRun", function()
  require("rilm.server").with_function_at_cursor(require("rilm.run").run)
end, { desc = "Run the function at the cursor" })

vim.api.nvim_create_user_command("RilmTest", function()
  require("rilm.run").test({ uri = vim.uri_from_bufnr(0) })
end, { desc = "Run this file as a test" })
