// The API reference at /docs.

window.SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#reference",
  validatorUrl: null, // by default it would send the address to swagger.io
  requestInterceptor(request) {
    request.headers["X-Requested-With"] = "staffdesk"; // so that the page's cookie works here too
    return request;
  },
});
