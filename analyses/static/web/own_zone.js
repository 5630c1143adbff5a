// A new monitor starts in the browser's time zone, if the server knows one of that name.

const zones = document.querySelector("[name=schedule-timezone]");
const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
if ([...zones.options].some((option) => option.value === own)) zones.value = own;
