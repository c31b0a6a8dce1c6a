/* global Plotly */
// Draws each chart. Its text and grid take their colours from report.css.

const clear = "rgba(0,0,0,0)";
const look = {
  paper_bgcolor: clear,
  plot_bgcolor: clear,
  font: { family: "system-ui, sans-serif" },
  xaxis: { showgrid: false },
  hoverlabel: { bgcolor: "#fff", font: { color: "#0b1413" } },
  modebar: { bgcolor: clear, color: "#8a9099", activecolor: "#12a08f" },
};
const options = { responsive: true, displaylogo: false, modeBarButtons: [["toImage"]] };

// Paper has a width of its own, and printing does not wait for a chart to be drawn again.
function letScale(chart) {
  for (const svg of chart.querySelectorAll(".main-svg")) {
    svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
  }
}

for (const chart of document.querySelectorAll(".chart")) {
  const { data, layout } = JSON.parse(chart.dataset.figure);
  await Plotly.newPlot(chart, data, { ...layout, template: { layout: look } }, options);
  letScale(chart);
  chart.on("plotly_afterplot", () => letScale(chart));
}
