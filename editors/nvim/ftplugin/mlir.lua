vim.bo.commentstring = "// %s"
vim.bo.comments = "://"
vim.b.undo_ftplugin = (vim.b.undo_ftplugin or "") .. "\n setlocal commentstring< comments<"

require("rilm.parser").highlight(vim.api.nvim_get_current_buf())
