-- Drives `fireteam lsp` through Neovim's own client. Usage: nvim --headless --clean -c "luafile tools/lsp/client.lua"
-- FIRETEAM names the program.

local folder = vim.fn.tempname() .. " é"
vim.fn.mkdir(folder, "p")
local files = {
  ["scene.kdl"] = { 'include "parts.kdl"', 'include "enemy.kdl"', "spawn one is=sentry team=red { at 0 0 0 }" },
  ["parts.kdl"] = { "tags Has.Key", "tree warn { cue bark halt }" },
  ["enemy.kdl"] = {
    "agent sentry extends=rifleman {",
    "    tuning patience=2",
    "    /* 👀 */ sight half-angle=60",
    "    blackboard { bool alarm }",
    "    brain {",
    "        run warn",
    "        wait $patience",
    "    }",
    "}",
  },
}
for name, lines in pairs(files) do
  vim.fn.writefile(lines, folder .. "/" .. name)
end

local function check()
  vim.cmd("edit " .. vim.fn.fnameescape(folder .. "/enemy.kdl"))
  local program = vim.fn.fnamemodify(os.getenv("FIRETEAM") or "target/release/fireteam", ":p")
  local client = vim.lsp.get_client_by_id(vim.lsp.start_client({ cmd = { program, "lsp" }, root_dir = folder }))
  vim.lsp.buf_attach_client(0, client.id)
  assert(vim.wait(20000, function() return client.initialized end), "it did not start")

  -- Puts `text` on a line, and asks about the place of the `|` in it.
  local function ask(method, row, text)
    local before, after = text:match("(.-)|(.*)")
    vim.api.nvim_buf_set_lines(0, row - 1, row, true, { before .. after })
    local _, column = vim.str_utfindex(before)
    local params = { textDocument = vim.lsp.util.make_text_document_params(), position = { line = row - 1, character = column } }
    local response = client.request_sync("textDocument/" .. method, params, 20000, vim.api.nvim_get_current_buf())
    vim.api.nvim_buf_set_lines(0, row - 1, row, true, { files["enemy.kdl"][row] })
    return assert(response.result, text)
  end

  for _, case in ipairs({
    { 3, "    hear|", "hearing", "move-to" },
    { 3, "    sight radius=9 |", "half-angle=", "radius=" },
    { 3, "    sight follows=|", "aim", "half-angle=" },
    { 7, "        move-|", "move-to", "hearing" },
    { 7, "        wait $|", "$patience", "$tell" },
    { 7, "        wait $|", "$range", "alarm" },
    { 7, "        when |", "can-see", "move-to" },
    { 7, "        set |", "alarm", "clue" },
    { 7, "        when has-tag |", "Has.Key", "alarm" },
    { 7, '        when "al|', "alarm", "abort=" },
    { 7, "        run |", "warn", "alarm" },
    { 1, "agent sentry extends=| {", "trooper", "warn" },
  }) do
    local row, text, wanted, unwanted = unpack(case)
    local labels = vim.tbl_map(function(item) return item.label end, ask("completion", row, text))
    assert(vim.tbl_contains(labels, wanted) and not vim.tbl_contains(labels, unwanted), text .. ": " .. table.concat(labels, " "))
  end

  local hover = ask("hover", 3, "    /* 👀 */ sight half-an|gle=60").contents.value
  assert(hover:find("Unit: degrees. Default: `90`", 1, true), hover)

  for _, case in ipairs({
    { 6, "        run wa|rn", "parts.kdl", "tree warn" },
    { 7, "        wait $pat|ience", "enemy.kdl", "tuning patience" },
    { 7, "        wait $ran|ge", "rifleman.kdl", "range=15" },
    { 7, "        when has-tag Ha|s", "parts.kdl", "tags Has.Key" },
  }) do
    local row, text, file, line = unpack(case)
    local found = ask("definition", row, text)
    local path = vim.uri_to_fname(found.uri)
    assert(vim.endswith(path, file) and vim.fn.readfile(path)[found.range.start.line + 1]:find(line, 1, true), text .. ": " .. path)
  end

  vim.api.nvim_buf_set_lines(0, 2, 3, true, { "    /* 👀 */ sight radus=60" })
  local function is_reported()
    local first = vim.diagnostic.get(0)[1]
    return first and first.message:find("did you mean `radius`") and first.lnum == 2 and first.col == #"    /* 👀 */ sight "
  end
  assert(vim.wait(20000, is_reported), vim.inspect(vim.diagnostic.get(0)))
  vim.api.nvim_buf_set_lines(0, 2, 3, true, { "    sight radius=20" })
  assert(vim.wait(20000, function() return #vim.diagnostic.get(0) == 0 end), vim.inspect(vim.diagnostic.get(0)))
end

local passed, fault = pcall(check)
vim.fn.delete(folder, "rf")
io.stderr:write(passed and "The language server works in Neovim.\n" or tostring(fault) .. "\n")
vim.cmd(passed and "qall!" or "cquit!")
