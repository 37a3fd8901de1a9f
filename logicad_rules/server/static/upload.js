// Photos from this computer. They wait on the server under the upload's name until they are put to use.
import { ask, patiently } from "./api.js";
import { counted } from "./dom.js";
import { notify } from "./notices.js";

// `use` gets the upload's name. Files that cannot be used are named, and stop no other.
export async function uploading(files, { signal, onProgress }, use) {
  const upload = crypto.getRandomValues(new Uint32Array(3)).join("");
  const refused = [];
  try {
    for (const [index, file] of files.entries()) {
      onProgress(`Copying ${index + 1} of ${files.length}`);
      try {
        const body = await file.arrayBuffer();
        await patiently(() => {
          signal?.throwIfAborted();
          return ask("PUT", `edit/uploads/${upload}`, { query: { name: file.name }, body });
        });
      } catch (error) {
        if (signal?.aborted || error.status >= 500) throw error;
        refused.push(`\`${file.name}\`: ${error.message}`);
      }
    }
    signal?.throwIfAborted();
    if (refused.length === files.length) throw new Error(["There is no usable photo.", ...refused.slice(0, 3)].join(" "));
    const outcome = await use(upload);
    if (refused.length) notify([`Left out ${counted(refused.length, "file")}:`, ...refused].join("\n"));
    return outcome;
  } finally {
    onProgress("");
    patiently(() => ask("DELETE", `edit/uploads/${upload}`));
  }
}
