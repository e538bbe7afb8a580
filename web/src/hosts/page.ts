// The offline page: its summary is in the file.
import { View } from "../view.ts";

const view = new View(document.getElementById("glasstree")!);
view.show(JSON.parse(document.getElementById("data")!.textContent));
view.followPrinting();
