// Runs rehearsal.py in Pyodide, under Node. The arguments are folders: Pyodide's, and the work's.
import { argv, exit } from "node:process";
import { pathToFileURL } from "node:url";

const [runtime, work] = argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${runtime}/pyodide.mjs`));
const pyodide = await loadPyodide();
for (const name of ["packages", "lab", "out"]) pyodide.mountNodeFS(`/${name}`, `${work}/${name}`);
try {
  pyodide.runPython(`
import sys
sys.path += ["/packages", "/lab"]
from stage.hosts.site.running import rehearsal
rehearsal.main()
`);
} catch (error) {
  console.error(error.message); // Node would print all of Pyodide's one line of code
  exit(1);
}
