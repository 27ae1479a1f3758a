-- Compiles the repository's tree-sitter parser on first use, and keeps it in Neovim's cache.
local M = {}

local this_file = vim.uv.fs_realpath(debug.getinfo(1, "S").source:sub(2))
local source_folder = vim.fs.normalize(this_file .. "/../../../../../tree-sitter-ir/src")
local sources = { source_folder .. "/parser.c", source_folder .. "/scanner.c" }

-- Set when the one attempt to load has ended: `{ failure = string? }`.
local outcome
local waiting = {}

-- Named after its sources, so that an update of the plugin rebuilds it.
local function library_path()
  local text = vim.iter(sources):map(vim.fn.readfile):flatten():join("\n")
  return ("%s/rilm/ir-%s.so"):format(vim.fn.stdpath("cache"), vim.fn.sha256(text):sub(1, 16))
end

local function finish(failure)
  outcome = { failure = failure }
  for _, callback in ipairs(waiting) do
    callback(failure)
  end
end

local function register(library)
  local ok, failure = pcall(vim.treesitter.language.add, "ir", { path = library })
  finish(not ok and failure or nil)
end

local function build_and_register()
  local library = library_path()
  if vim.uv.fs_stat(library) then
    return register(library)
  end
  vim.fn.mkdir(vim.fs.dirname(library), "p")
  -- Another Neovim must never load half a file.
  local partial = library .. "." .. vim.uv.os_getpid()
  local command = { "cc", "-O2", "-shared", "-fPIC", "-I", source_folder, "-o", partial, unpack(sources) }
  vim.system(command, { text = true }, vim.schedule_wrap(function(result)
    if result.code ~= 0 then
      return finish(result.stderr)
    end
    vim.uv.fs_rename(partial, library)
    register(library)
  end))
end

--- Calls `callback(failure)` once the parser is loaded, or cannot be.
function M.load(callback)
  if outcome then
    return callback(outcome.failure)
  end
  table.insert(waiting, callback)
  if #waiting == 1 then
    local ok, failure = pcall(build_and_register)
    if not ok then
      finish(failure)
    end
  end
end

-- Larger files are left to the server's semantic tokens, which cover only what is on screen.
local MAX_BYTES = 1024 * 1024

function M.highlight(buffer)
  if vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer)) > MAX_BYTES then
    return
  end
  M.load(function(failure)
    if failure then
      vim.notify_once("rilm: no tree-sitter parser; see :checkhealth rilm", vim.log.levels.WARN)
    elseif vim.api.nvim_buf_is_loaded(buffer) then
      vim.treesitter.start(buffer, "ir")
    end
  end)
end

return M
