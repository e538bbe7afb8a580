// The offline page: its summary is in the file.
import { mount } from "../view.ts";

mount(
  document.getElementById("glasstree")!,
  JSON.parse(document.getElementById("summary")!.textContent),
);
