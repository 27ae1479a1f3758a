-- The side view: one function, lowered, asked for again after each pause in typing.
local panel = require("rilm.panel")
local server = require("rilm.server")

local M = {}

local PAUSE_MS = 300

-- What the side view shows now. Timers and answers that belong to an earlier one are dropped.
local current

local function is_live(view)
  return view == current and vim.api.nvim_buf_is_valid(view.buffer) and vim.api.nvim_buf_is_loaded(view.source)
end

local function refresh(view)
  local client = server.client(view.source)
  if not client then
    return
  end
  if client.requests[view.request] then
    client:cancel_request(view.request)
  end
  local edits = view.edits
  view.request = select(2, client:request("rilm/lowered", view.params, function(failure, result)
    if not is_live(view) or view.edits ~= edits then
      return
    end
    panel.write(view.buffer, failure and failure.message or result.text)
    if result and vim.bo[view.buffer].filetype ~= result.language then
      vim.bo[view.buffer].filetype = result.language
    end
  end, view.source))
end

local function follow_edits(view)
  vim.api.nvim_buf_attach(view.source, false, {
    on_lines = function()
      view.edits = view.edits + 1
      local edits = view.edits
      vim.defer_fn(function()
        if is_live(view) and view.edits == edits then
          refresh(view)
        end
      end, PAUSE_MS)
      return not is_live(view)
    end,
    -- Without this, `:edit` would detach.
    on_reload = function()
      vim.schedule(function()
        if is_live(view) then
          refresh(view)
        end
      end)
    end,
  })
end

---@param target { uri: string, ["function"]: string, view: string }
function M.show(target)
  current = {
    source = vim.uri_to_bufnr(target.uri),
    buffer = panel.open("lowered", "right"),
    params = { textDocument = { uri = target.uri }, ["function"] = target["function"], view = target.view },
    edits = 0,
  }
  refresh(current)
  follow_edits(current)
end

return M
