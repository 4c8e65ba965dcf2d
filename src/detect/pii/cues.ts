const WORDS = {
  phone: `phone phones telephone tel mobile mob cell cellphone fax whatsapp sms landline hotline helpline ph msisdn
    viber telefon telefono teléfono telefone téléphone tél telefonnummer rufnummer handy handynummer portable móvil
    movil celular cellulare telemóvel telefoon telefoonnummer mobiel mobil tlf puhelin telepon hp thoại телефон
    телефона телефону тел τηλέφωνο هاتف هاتفي جوال الهاتف טלפון फोन फ़ोन मोबाइल मोबाईल 电话 電話 手机 手機 携帯 전화 휴대폰`,
  contact: `call calls called calling ring dial text texts texted message messages contact contacted reach reached
    reachable answering voicemail office desk llama llame llamar llámame appelez appeler joindre anrufen erreichbar
    ruf chiama chiamami ligue ligar bel звоните позвоните कॉल संपर्क 联系 連絡 연락처`,
  card: `card cards visa mastercard amex discover diners jcb maestro rupay unionpay cc ccn creditcard debit credit
    tarjeta carte karte kreditkarte kartennummer kreditkartennummer carta cartão cartao kaart карта карты карту
    بطاقة कार्ड 卡号 信用卡 银行卡 カード 카드`,
  ssn: "ssn ssns ss social itin tin tax taxpayer",
  aadhaar: "aadhaar aadhar adhaar adhar uidai आधार",
  pan: "pan पैन पॅन",
  iban: "iban",
  upi: "upi vpa gpay phonepe paytm bhim",
  ip: "ip ips ipv host server dns ping ssh gateway proxy address addr",
  passport:
    "passport passeport pasaporte passaporte passaporto reisepass paspoort паспорт पासपोर्ट 护照 パスポート 여권",
  account:
    "account acct acc a/c routing konto kontonummer cuenta compte conta conto rekening счёт счет खाता खाते 账号 口座 계좌",
  version: "version versions ver v release build firmware upgrade upgraded section clause chapter paragraph oid",
  reference: `order orders invoice tracking ticket reference ref booking confirmation transaction txn receipt serial
    sku isbn issn ean upc gtin imei awb pnr utr shipment parcel package item product part model case claim policy po code
    timestamp time date epoch amount total balance price sum count size bytes seed commit doi uuid population created updated expires
    reservation barcode zip postcode cents paise views revenue run pr
    pedido factura commande facture bestellung bestellnummer rechnung ordine заказ ऑर्डर 订单 注文 주문`,
};

/** What a word says about a value near it. `version` and `reference` say that it is not personal. */
export type Cue = keyof typeof WORDS;

export const CUES: ReadonlyMap<string, Cue> = new Map(
  Object.entries(WORDS).flatMap(([cue, words]) => words.split(/\s+/).map((word) => [word, cue as Cue] as const)),
);

/** For each cue, matches its words in lower case, even inside other words. */
export const CUE_PATTERNS = Object.fromEntries(
  Object.entries(WORDS).map(([cue, words]) => [cue, new RegExp(words.replace(/\s+/g, "|"))]),
) as Record<Cue, RegExp>;

/** A pattern for the cues in scripts that put no spaces between words. */
export const UNSPACED_CUE = [...CUES.keys()].filter((word) => word >= "\u3000").join("|");

/** Words that may stand between a label and its value. */
export const FILLERS: ReadonlySet<string> = new Set(
  "number numbers no nr num nº n is was are s to of de es est ist é è número numero numéro nummer номер नंबर क्रमांक संख्या hai".split(
    " ",
  ),
);

export const POSSESSIVES: ReadonlySet<string> = new Set(
  "my his her our their mi mon meu mio meine mijn mera maza мой मेरा माझा".split(" "),
);
