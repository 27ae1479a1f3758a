-- Read-only scratch buffers in windows beside the source.
local M = {}

local buffers = {}

--- Shows the panel with this name without moving the cursor, and returns its buffer.
function M.open(name, side)
  local buffer = buffers[name]
  if not (buffer and vim.api.nvim_buf_is_valid(buffer)) then
    buffer = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_name(buffer, "rilm://" .. name)
    vim.bo[buffer].bufhidden = "wipe"
    vim.bo[buffer].modifiable = false
    buffers[name] = buffer
  end
  if vim.fn.bufwinid(buffer) == -1 then
    vim.api.nvim_open_win(buffer, false, { split = side, win = -1 })
  end
  return buffer
end

function M.write(buffer, text)
  if vim.api.nvim_buf_is_valid(buffer) then
    vim.bo[buffer].modifiable = true
    vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, "\n", { trimempty = true }))
    vim.bo[buffer].modifiable = false
  end
end

return M
