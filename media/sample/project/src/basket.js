// Replaced by cart.js.
export function basketTotal(prices) {
  return prices.reduce((sum, price) => sum + price, 0);
}
