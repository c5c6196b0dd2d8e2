// The place on the page is in its address, so that Back and a reload keep it.

export const place = () => Object.fromEntries(new URLSearchParams(location.search));

// A push links to #alert/ID or to #talk. Anything else after the # is a token.
export const isLink = () => /^#(talk|alert\/[\w-]+)$/.test(location.hash);

export const linkedAlert = () => location.hash.match(/^#alert\/([\w-]+)$/)?.[1];

export function goTo(parts, { replace = false } = {}) {
  const { patient } = place();
  history[replace ? "replaceState" : "pushState"](null, "", `?${new URLSearchParams({ ...(patient && { patient }), ...parts })}`);
  dispatchEvent(new PopStateEvent("popstate"));
}
