const otherNames = {
  run_command: ['bash', 'execute', 'execute_command', 'acp_execute_command'],
  write_file: ['acp_create_file'],
  edit_file: ['acp_edit_file'],
  delete_file: ['acp_delete_file'],
  list_files: ['ls'],
  grep: ['search'],
  clarify: ['interview'],
  web_search: ['internet_search'],
  todo_write: ['TodoWrite'],
  lsp_symbols: ['lsp_list_symbols'],
  lsp_definition: ['lsp_find_definition'],
  lsp_references: ['lsp_find_references'],
  lsp_diagnostics: ['lsp_get_diagnostics'],
};

/** Names that models know from other assistants. They are never advertised, and rules see the real name. */
export const aliases: ReadonlyMap<string, string> = new Map(
  Object.entries(otherNames).flatMap(([name, others]) => others.map((other) => [other, name] as const)),
);
