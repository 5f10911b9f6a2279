import { childOf, parentOf, type WorkspacePath } from "../../../model/paths";
import { foldersAbove, type Project } from "../project";
import type { Resolver, Target } from "./resolvers";

/** The standard library of any Python 3, and the tools that are seldom declared. */
const ALWAYS_THERE = new Set(
  `abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64
  bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop
  collections colorsys compileall compression concurrent configparser contextlib contextvars copy
  copyreg crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email
  encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools
  gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib
  imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale
  logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing
  netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb
  pickle pickletools pip pipes pkg_resources pkgutil platform plistlib poplib posix posixpath pprint
  profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat pytest queue quopri random re
  readline reprlib resource rlcompleter runpy sched secrets select selectors setuptools shelve shlex
  shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants
  sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog
  tabnanny tarfile telnetlib tempfile termios test textwrap this threading time timeit tkinter token
  tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing typing_extensions
  unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref
  xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`.split(/\s+/),
);

/** Packages whose name does not hold that of their module. */
const PROVIDERS = new Map(
  Object.entries({
    pil: "pillow",
    cv2: "opencv",
    bs4: "beautifulsoup",
    sklearn: "scikitlearn",
    skimage: "scikitimage",
    fitz: "pymupdf",
    bson: "pymongo",
    mysqldb: "mysqlclient",
    restframework: "djangorestframework",
    botocore: "boto3",
    starlette: "fastapi",
    pydantic: "fastapi",
    werkzeug: "flask",
    jinja2: "flask",
    urllib3: "requests",
  }),
);
const MANIFEST =
  /^(pyproject\.toml|setup\.(py|cfg)|pipfile|environment\.ya?ml|tox\.ini|.*requirements.*\.(txt|in)|(uv|poetry|pdm)\.lock)$/i;
const SOURCE_FOLDERS = ["", "src", "lib"];
const MOST_NEIGHBOURS = 30;

export const resolvePython: Resolver = (module, importer, project) => {
  const dots = module.search(/[^.]|$/);
  const steps = module.slice(dots).split(".").filter(Boolean);
  const [top = ""] = steps;
  const folders = foldersAbove(importer);
  if (dots > 0)
    return folders[dots - 1] === undefined
      ? "unknown"
      : resolveWithin(folders[dots - 1] ?? "", steps, project);
  if (ALWAYS_THERE.has(top) || top.startsWith("_")) return "unknown";
  const roots = folders.flatMap((folder) =>
    SOURCE_FOLDERS.map((name) => (name ? childOf(folder, name) : folder)),
  );
  const targets = roots
    .filter((root) => [top, `${top}.py`].some((name) => project.mayHave(childOf(root, name))))
    .map((root) => resolveWithin(root, steps, project));
  // A module beside the importer may share its name with a package.
  const own = targets.findLast((target) => target !== "missing") ?? "missing";
  const isInstalled = (): boolean =>
    isDeclared(top, folders, project) || isUsedNearby(top, importer, project);
  if (targets.length > 0 && roots.some((root) => project.kindOf(childOf(root, `${top}/__init__.py`))))
    return own;
  return isInstalled() ? "unknown" : own;
};

function resolveWithin(root: WorkspacePath, steps: readonly string[], project: Project): Target {
  const path = steps.reduce(childOf, root);
  const file = [`${path}.py`, childOf(path, "__init__.py")].find((each) => project.kindOf(each) === "file");
  if (file === undefined) {
    const isGenerated = /_pb2|(^|\/)_\w+$/.test(path);
    return isGenerated || ["", ".pyi", ".pyx"].some((ending) => project.mayHave(path + ending))
      ? "unknown"
      : "missing";
  }
  const text = project.textOf(file);
  if (text === undefined || /import \*|^def __getattr__|globals\(\)|sys\.modules/m.test(text))
    return "unknown";
  return {
    has: (name) => project.wordsIn(file).has(name) || resolveWithin(path, [name], project) !== "missing",
  };
}

function isDeclared(module: string, folders: readonly WorkspacePath[], project: Project): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_.]/g, "");
  const names = [plain(module), PROVIDERS.get(plain(module)) ?? plain(module)];
  const manifests = [
    ...folders.flatMap((folder) =>
      project.namesIn(folder).flatMap((name) => (MANIFEST.test(name) ? childOf(folder, name) : [])),
    ),
    ...project.search(["requirements"], (path) => /\.(txt|in)$/.test(path), MOST_NEIGHBOURS),
  ];
  return manifests.some((path) => {
    const text = project.textOf(path);
    return text === undefined || names.some((name) => plain(text).includes(name));
  });
}

/** Some projects declare nothing, or extend the search path. What their other files import is there. */
function isUsedNearby(module: string, importer: WorkspacePath, project: Project): boolean {
  const imports = new RegExp(`^\\s*(import|from) ${module}\\b`, "m");
  const neighbours = project.search([parentOf(importer)], (path) => path.endsWith(".py"), MOST_NEIGHBOURS);
  return (
    /sys\.path|^# \/\/\/ script/m.test(project.textOf(importer) ?? "") ||
    neighbours.some((path) => imports.test(project.surroundings?.textOf(path) ?? ""))
  );
}
