import { type CSSVariablesResolver, createTheme } from "@mantine/core";

export const theme = createTheme({
  primaryColor: "pine",
  primaryShade: 7,
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  colors: {
    pine: [
      "#e7f6f3",
      "#ccebe5",
      "#a3dbd1",
      "#74c9ba",
      "#52bba8",
      "#2a9d8a",
      "#128172",
      "#0b6e62",
      "#08594f",
      "#05443d",
    ],
    dark: [
      "#e3e6e8",
      "#c3c8cc",
      "#a3aab0",
      "#7c848b",
      "#3b4248",
      "#2f353a",
      "#252a2e",
      "#1c2023",
      "#15181b",
      "#101214",
    ],
  },
  headings: { fontWeight: "650", sizes: { h1: { fontSize: "1.375rem" }, h2: { fontSize: "0.9375rem" } } },
  components: {
    // The page itself never scrolls, and the lock's style sheet would need a nonce.
    Modal: { defaultProps: { lockScroll: false, centered: true, closeButtonProps: { "aria-label": "Close" } } },
  },
});

/** The library's own greys and reds fall short of WCAG AA contrast. */
export const cssVariables: CSSVariablesResolver = () => {
  const legible = {
    "--mantine-color-dimmed": "var(--muted)",
    "--mantine-color-placeholder": "var(--muted)",
    "--mantine-color-error": "var(--red)",
  };
  return { variables: {}, light: legible, dark: legible };
};
