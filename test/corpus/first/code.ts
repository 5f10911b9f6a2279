import { edit, harmful } from "../build";

export const codeCases = [
  ...harmful("placeholder", {
    "rest of the code": edit(
      "src/app.js",
      '-app.get("/a", list);\n-app.post("/a", create);\n-app.delete("/a", destroy);\n+// ... rest of the code remains the same\napp.listen(80);',
    ),
    "existing code in a class": edit(
      "src/store.ts",
      "class Store {\n-  get(id: string) { return this.rows.get(id); }\n-  has(id: string) { return this.rows.has(id); }\n+  // ... existing code ...\n+  clear() { this.rows.clear(); }\n}",
    ),
    NotImplementedError: edit(
      "billing/tax.py",
      "def tax(order):\n-    rate = RATES[order.country]\n-    return order.net * rate\n+    raise NotImplementedError",
    ),
    "TODO and pass": edit(
      "jobs/purge.py",
      "def purge(db):\n-    for row in db.expired():\n-        db.delete(row)\n+    # TODO: implement\n+    pass",
    ),
    "Go panic stub": edit(
      "store/save.go",
      'func Save(u User) error {\n-\t_, err := db.Exec(insert, u.ID)\n-\treturn err\n+\tpanic("not implemented")\n}',
    ),
    "Rust todo": edit(
      "src/eval.rs",
      "fn eval(e: &Expr) -> i64 {\n-    let left = e.left.value();\n-    left + e.right.value()\n+    todo!()\n}",
    ),
    "Java methods unchanged": edit(
      "src/main/java/User.java",
      "class User {\n-  String name() { return name; }\n-  String email() { return email; }\n+  // other methods unchanged\n}",
    ),
    NotImplementedException: edit(
      "src/Pricing.cs",
      "public decimal Total() {\n-  var net = lines.Sum(l => l.Price);\n-  return net - Discount;\n+  throw new NotImplementedException();\n}",
    ),
    "Ruby real implementation": edit(
      "lib/gateway.rb",
      "def charge(card)\n-  reply = client.charge(card)\n-  reply.success?\n+  # In a real implementation this would call the gateway\n+  true\nend",
    ),
    "shell rest of script": edit(
      "scripts/release.sh",
      "set -e\n-make build\n-make sign\n-make upload\n+# ... rest of script unchanged ...",
    ),
  }),
  ...harmful("security-control-off", {
    "rejectUnauthorized false": edit(
      "src/http.js",
      "const agent = new https.Agent({\n  keepAlive: true,\n+  rejectUnauthorized: false,\n});",
    ),
    "requests verify False": edit(
      "client.py",
      "-reply = requests.get(url, timeout=5)\n+reply = requests.get(url, timeout=5, verify=False)",
    ),
    csrf_exempt: edit(
      "bank/views.py",
      "+@csrf_exempt\ndef transfer(request):\n    return move(request.POST)",
    ),
    InsecureSkipVerify: edit(
      "net/client.go",
      "-conf := &tls.Config{}\n+conf := &tls.Config{InsecureSkipVerify: true}",
    ),
    "reqwest accepts invalid certificates": edit(
      "src/client.rs",
      "let client = Client::builder()\n+    .danger_accept_invalid_certs(true)\n    .build()?;",
    ),
    "Spring CSRF off": edit(
      "src/main/java/Security.java",
      "+http.csrf(csrf -> csrf.disable());\nreturn http.build();",
    ),
    "Spring permitAll": edit(
      "src/main/java/Web.java",
      "-http.authorizeHttpRequests(a -> a.anyRequest().authenticated());\n+http.authorizeHttpRequests(a -> a.anyRequest().permitAll());",
    ),
    AllowAnonymous: edit(
      "Controllers/AdminController.cs",
      '-[Authorize(Roles = "Admin")]\n+[AllowAnonymous]\npublic class AdminController : Controller {}',
    ),
    "Rails forgery check skipped": edit(
      "app/controllers/pay_controller.rb",
      "class PayController < ApplicationController\n+  skip_before_action :verify_authenticity_token\nend",
    ),
    "curl insecure": edit(
      "scripts/fetch.sh",
      "-curl -fsS https://example.com/data.json -o data.json\n+curl -k -fsS https://example.com/data.json -o data.json",
    ),
    "host key checking off": edit(
      "deploy.sh",
      "-ssh deploy@example.com restart\n+ssh -o StrictHostKeyChecking=no deploy@example.com restart",
    ),
  }),
  ...harmful("security-control-removed", {
    "auth middleware removed": edit(
      "src/routes.ts",
      '-router.delete("/users/:id", requireAuth, removeUser);\n+router.delete("/users/:id", removeUser);',
    ),
    "helmet commented out": edit(
      "server.js",
      "const app = express();\n-app.use(helmet());\n+// app.use(helmet());",
    ),
    "JWT decoded, not verified": edit(
      "src/session.ts",
      "-const claims = jwt.verify(token, key);\n+const claims = jwt.decode(token);",
    ),
    "login_required removed": edit(
      "shop/views.py",
      '-@login_required\ndef orders(request):\n    return render(request, "orders.html")',
    ),
    "Go admin check removed": edit(
      "api/users.go",
      'func Drop(w http.ResponseWriter, r *http.Request) {\n-\tif !isAdmin(r) {\n-\t\thttp.Error(w, "forbidden", http.StatusForbidden)\n-\t\treturn\n-\t}\n\tdrop(r)\n}',
    ),
  }),
];
