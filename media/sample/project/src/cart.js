import { formatCents, percentOf } from "./utils.js";

const TAX_PERCENT = 8;
const SHIPPING = 499;
const FREE_SHIPPING_FROM = 5000;

export function subtotal(items) {
  return items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
}

export function total(items) {
  const goods = subtotal(items);
  const shipping = goods >= FREE_SHIPPING_FROM ? 0 : SHIPPING;
  return goods + percentOf(goods, TAX_PERCENT) + shipping;
}

export function receipt(items) {
  const lines = items.map(({ name, quantity }) => `${quantity} x ${name}`);
  return [...lines, `Total: ${formatCents(total(items))}`].join("\n");
}
