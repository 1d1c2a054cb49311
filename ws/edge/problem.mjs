/** An answer in JSON that nothing may cache. @param {unknown} body @param {number} [status] */
export function json(body, status = 200) {
  return Response.json(body, { status, headers: { "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff" } });
}

/** An error in the host's own form. @param {number} status @param {string} code @param {string} message */
export function problem(status, code, message) {
  return json({ code, message }, status);
}
