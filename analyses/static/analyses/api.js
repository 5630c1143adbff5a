"use strict";

const main = document.getElementById("api");

SwaggerUIBundle({
  domNode: main,
  url: main.dataset.schema,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
  syntaxHighlight: false, // a result's curves run to thousands of lines
  validatorUrl: null, // the default is another host
});
