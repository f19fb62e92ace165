/** An encoding, some words, and their bytes in it. */
export const SAMPLES = [
  ["gbk", "成功", "b3c9b9a6"],
  ["gbk", "订单金额", "b6a9b5a5bdf0b6ee"],
  ["big5", "訂單金額", "ad71b3e6aaf7c342"],
  ["shift_jis", "合計金額", "8d878c768be08a7a"],
  ["shift_jis", "エラーを表示", "83478389815b82f0955c8ea6"],
  ["euc-jp", "エラーを表示する", "a5a8a5e9a1bca4f2c9bdbca8a4b9a4eb"],
  ["euc-kr", "사용자 이름", "bbe7bfebc0da20c0ccb8a7"],
  ["cp1252", "Größe", "4772f6df65"],
  ["cp1252", "coût 5 € “réel”", "636ffb7420352080209372e9656c94"],
  ["cp1251", "Привет мир", "cff0e8e2e5f220ece8f0"],
  ["koi8-r", "проверка данных", "d0d2cfd7c5d2cbc120c4c1ceced9c8"],
  ["cp1250", "błąd połączenia", "62b3b96420706fb3b9637a656e6961"],
];

export function sourceWith(hex: string): Buffer {
  return Buffer.concat([Buffer.from("// "), Buffer.from(hex, "hex"), Buffer.from("\nlet a;\n")]);
}
