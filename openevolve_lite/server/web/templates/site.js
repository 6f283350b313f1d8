// Every page works without this script, which only saves a paste and a reload.

// A personal link has its token after the #. Move it into the form, and out of the address bar.
function useLink() {
  const form = document.getElementById("enter");
  if (!location.hash || location.pathname !== "/enter") return;
  if (!form) return location.assign(`/enter?again${location.hash}`);
  form.elements.token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  form.submit();
}
useLink();
addEventListener("hashchange", useLink);

// Whoever types a deadline means their own clock, so a contest without a time zone gets theirs.
document.querySelector("[name=deadline]")?.addEventListener("input", ({ target }) => {
  target.form.elements.time_zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
});
