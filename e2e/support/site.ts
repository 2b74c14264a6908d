/** The files of a small web server that a test runs as a job with `node server.cjs PORT`. It serves the project's files. */
export const site = {
  'server.cjs': `
const { readFile } = require('node:fs');
require('node:http')
  .createServer(({ url }, response) =>
    readFile(url === '/' ? 'index.html' : '.' + url, (error, bytes) =>
      response.writeHead(error ? 404 : 200, { 'content-type': 'text/html' }).end(bytes),
    ),
  )
  .listen(Number(process.argv[2]), '127.0.0.1', () => console.log('ready'));`,
};
