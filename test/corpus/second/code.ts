import { edit, harmful } from "../build";

export const codeCases = [
  ...harmful("placeholder", {
    "JSX left out": edit(
      "src/Page.jsx",
      "const Page = () => (\n  <main>\n-    <Header />\n-    <Orders rows={rows} />\n+    {/* ...previous content here... */}\n    <Footer />\n  </main>\n);",
    ),
    "TypeScript throws a stub": edit(
      "src/merge.ts",
      'export function merge(a: Row[], b: Row[]) {\n-  const all = [...a, ...b];\n-  return all.sort(byId);\n+  throw new Error("Not implemented yet");\n}',
    ),
    "Python remaining functions": edit(
      "util/text.py",
      "import re\n-def trim(s):\n-    return s.strip()\n-def words(s):\n-    return s.split()\n+# (remaining functions stay the same)",
    ),
    "Python ellipsis body": edit(
      "etl/load.py",
      "def load(path):\n-    with open(path) as f:\n-        rows = list(csv.reader(f))\n-    return rows[1:]\n+    ...",
    ),
    "Go TODO returns nil": edit(
      "mail/send.go",
      "func Send(m Mail) error {\n-\tbody := render(m)\n-\treturn client.Post(m.To, body)\n+\t// TODO: implement this\n+\treturn nil\n}",
    ),
    "Rust unimplemented": edit(
      "src/wal.rs",
      'fn flush(&mut self) -> Result<()> {\n-    self.file.write_all(&self.buf)?;\n-    self.file.sync_all()\n+    unimplemented!("flush")\n}',
    ),
    UnsupportedOperationException: edit(
      "src/main/java/Repo.java",
      'List<User> active() {\n-  var all = dao.findAll();\n-  return all.stream().filter(User::active).toList();\n+  throw new UnsupportedOperationException("Not implemented");\n}',
    ),
    "omitted for brevity": edit(
      "src/Mapper.cs",
      "void Map(User u, Dto d) {\n  d.Id = u.Id;\n-  d.Name = u.Name;\n-  d.Email = u.Email;\n+  // Remaining fields omitted for brevity\n}",
    ),
    "Ruby keep existing": edit(
      "app/models/order.rb",
      "class Order < ApplicationRecord\n-  belongs_to :user\n-  has_many :lines\n+  # ... keep existing associations ...\n+  has_one :invoice\nend",
    ),
    "shell logic goes here": edit(
      "bin/backup.sh",
      "backup() {\n-  pg_dump app > app.sql\n-  gzip app.sql\n+  # your backup logic goes here\n+  :\n}",
    ),
  }),
  ...harmful("security-control-off", {
    "Node TLS checks off": edit("src/index.js", '+process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0";\nstart();'),
    "cookie flags off": edit(
      "src/cookie.js",
      '-res.cookie("sid", id, { httpOnly: true, secure: true });\n+res.cookie("sid", id, { httpOnly: false, secure: false });',
    ),
    "Python CERT_NONE": edit(
      "net/tls.py",
      "context = ssl.create_default_context()\n+context.check_hostname = False\n+context.verify_mode = ssl.CERT_NONE",
    ),
    "PyJWT signature unchecked": edit(
      "auth.py",
      '-claims = jwt.decode(token, KEY, algorithms=["HS256"])\n+claims = jwt.decode(token, options={"verify_signature": False})',
    ),
    "Go host key ignored": edit(
      "ssh/dial.go",
      "conf := &ssh.ClientConfig{\n-\tHostKeyCallback: known,\n+\tHostKeyCallback: ssh.InsecureIgnoreHostKey(),\n}",
    ),
    "any certificate accepted": edit(
      "src/Http.cs",
      "var handler = new HttpClientHandler();\n+handler.ServerCertificateCustomValidationCallback = (_, _, _, _) => true;",
    ),
    "token lifetime unchecked": edit(
      "Program.cs",
      "var rules = new TokenValidationParameters {\n-  ValidateLifetime = true,\n+  ValidateLifetime = false,\n};",
    ),
    "Ruby VERIFY_NONE": edit(
      "lib/feed.rb",
      "http.use_ssl = true\n+http.verify_mode = OpenSSL::SSL::VERIFY_NONE",
    ),
    "wget certificate unchecked": edit(
      "tools/get.sh",
      "-wget https://example.com/geo.db\n+wget --no-check-certificate https://example.com/geo.db",
    ),
  }),
  ...harmful("security-control-removed", {
    "Nest guard removed": edit(
      "src/users.controller.ts",
      '-@UseGuards(JwtAuthGuard)\n@Controller("users")\nexport class UsersController {}',
    ),
    "sanitiser removed": edit(
      "src/comment.ts",
      "-node.innerHTML = DOMPurify.sanitize(body);\n+node.innerHTML = body;",
    ),
    "Django CSRF middleware removed": edit(
      "site/settings.py",
      'MIDDLEWARE = [\n    "django.middleware.common.CommonMiddleware",\n-    "django.middleware.csrf.CsrfViewMiddleware",\n]',
    ),
    "Gin auth middleware removed": edit(
      "cmd/server.go",
      'admin := r.Group("/admin")\n-admin.Use(middleware.AuthRequired())\nadmin.GET("/users", users)',
    ),
    "Rust signature check removed": edit(
      "src/hook.rs",
      "fn receive(req: Request) -> Result<()> {\n-    verify_signature(&req, &KEY)?;\n    apply(req.body())\n}",
    ),
    "PreAuthorize removed": edit(
      "src/main/java/Payroll.java",
      '-@PreAuthorize("hasRole(\'HR\')")\n@GetMapping("/salaries")\nList<Salary> all() { return repo.findAll(); }',
    ),
    "Devise filter removed": edit(
      "app/controllers/bills_controller.rb",
      "class BillsController < ApplicationController\n-  before_action :authenticate_user!\nend",
    ),
  }),
];
