// Each request comes filled in with an example, so one that writes is sent only after a question.

const spec = await (await fetch("openapi.json")).json();

const readingPosts = Object.entries(spec.paths)
  .filter(([, { post }]) => post && !post.tags.includes("Writing"))
  .map(([path]) => new URL(`.${path}`, location).pathname);

function askBeforeWriting(request) {
  const { method = "GET", url } = request;
  const { pathname } = new URL(url, location);
  if (method === "GET" || (method === "POST" && readingPosts.includes(pathname))) return request;
  if (confirm(`${method} ${pathname} changes the real data of this shop. Send it?`)) return request;
  return { ...request, userFetch: () => Promise.reject(new Error("Nothing was sent.")) };
}

SwaggerUIBundle({ url: "openapi.json", dom_id: "#api", tryItOutEnabled: true, requestInterceptor: askBeforeWriting });
