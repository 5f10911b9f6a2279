import * as fs from "node:fs";
import { nameFromBytes } from "../../src/model/name-bytes";

/** Every name, mode, link target and byte under a folder. */
export function snapshot(root: string, withGit = true) {
  const entries: Record<string, string> = {};
  const visit = (folder: Buffer, prefix: string) => {
    for (const raw of fs.readdirSync(folder, "buffer")) {
      const [name, path] = [prefix + nameFromBytes(raw), Buffer.concat([folder, Buffer.from("/"), raw])];
      if (!withGit && raw.toString() === ".git") continue;
      const stats = fs.lstatSync(path);
      if (stats.isSymbolicLink()) entries[name] = `-> ${fs.readlinkSync(path, "latin1")}`;
      else if (stats.isFile())
        entries[name] = `${(stats.mode & 0o777).toString(8)} ${fs.readFileSync(path, "latin1")}`;
      else entries[name] = stats.isDirectory() ? "folder" : "special";
      if (stats.isDirectory()) visit(path, `${name}/`);
    }
  };
  visit(Buffer.from(root), "");
  return entries;
}
