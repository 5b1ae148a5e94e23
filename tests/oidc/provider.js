// Runs oidc-provider on a free loopback port, prints its issuer, and exits when its standard input closes.
//
// Its argument, if any, is the host name in the issuer. The `x-account` header holds the claims of whoever signs in;
// without it, a form asks for an address and believes it. Three more routes play a repository system that signs its
// own tokens: POST /repository/sign, GET /repository/keys, POST /repository/rotate.

import { generateKeyPair, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";
import { promisify } from "node:util";
import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://${process.argv[2] ?? "127.0.0.1"}:${server.address().port}`;

// Not generateKeyPairSync: Node deadlocks if it collects that call's garbage while the key is being exported.
const newKey = async () => ({
  kid: randomUUID(),
  ...(await promisify(generateKeyPair)("rsa", { modulusLength: 2048 })),
});
const jwk = (key, half) => ({
  kid: key.kid,
  ...key[half].export({ format: "jwk" }),
});
let key = await newKey();
const accounts = new Map();

// A native client may come back to any loopback port, and Scribe's is not chosen yet.
const client = (name, rest) => ({
  client_id: name,
  application_type: "native",
  redirect_uris: [`http://127.0.0.1/auth/oidc/${name}/callback`],
  ...rest,
});
const provider = new Provider(issuer, {
  clients: [
    client("campus", { client_secret: "s3cret +/%:&=" }),
    client("public", { token_endpoint_auth_method: "none" }),
  ],
  claims: {
    email: ["email", "email_verified", "xms_edov"],
    profile: ["name", "picture"],
  },
  cookies: { keys: [randomUUID()] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, accountId) => ({
    accountId,
    claims: () => accounts.get(accountId),
  }),
  jwks: { keys: [jwk(key, "privateKey")] },
  pkce: { required: () => true },
  ttl: {
    AccessToken: 60,
    Grant: 60,
    IdToken: 60,
    Interaction: 60,
    Session: 60,
  },
});
const protocol = provider.callback();

const FORM = `<!doctype html><title>Provider</title><form method="post"><label>Address <input name="email"></label>
  <button>Allow</button> <button name="refuse">Refuse</button></form>`;

async function claimsInForm(request) {
  const form = new URLSearchParams(await text(request));
  const email = form.get("email");
  return form.has("refuse")
    ? null
    : { sub: email, email, email_verified: true, name: "Zoe Test" };
}

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const account = request.headers["x-account"];
  if (!account && request.method === "GET")
    return response.writeHead(200, { "content-type": "text/html" }).end(FORM);
  const claims = account ? JSON.parse(account) : await claimsInForm(request);
  if (!claims)
    return provider.interactionFinished(request, response, {
      error: "access_denied",
    });
  accounts.set(claims.sub, claims);
  const grant = new provider.Grant({
    accountId: claims.sub,
    clientId: params.client_id,
  });
  grant.addOIDCScope(params.scope);
  const result = {
    login: { accountId: claims.sub },
    consent: { grantId: await grant.save() },
  };
  return provider.interactionFinished(request, response, result);
}

function token(claims) {
  const part = (value) =>
    Buffer.from(JSON.stringify(value)).toString("base64url");
  const signed = `${part({ alg: "RS256", kid: key.kid })}.${part(claims)}`;
  return `${signed}.${sign("sha256", Buffer.from(signed), key.privateKey).toString("base64url")}`;
}

server.on("request", async (request, response) => {
  if (request.url.startsWith("/interaction/"))
    return interact(request, response);
  switch (request.url) {
    case "/repository/sign":
      return response.end(token(await json(request)));
    case "/repository/keys":
      return response.end(
        JSON.stringify({
          keys: [{ kty: "unheard-of" }, jwk(key, "publicKey")],
        }),
      );
    case "/repository/rotate":
      key = await newKey();
      return response.end();
    default:
      return protocol(request, response);
  }
});

process.stdin.on("end", () => process.exit()).resume();
console.log(issuer);
