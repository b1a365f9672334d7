// Parses a list of orders, reads its fields and writes it out again, some dozen times.
use std::io::{BufWriter, Write};

fn orders() -> String {
    let mut text = String::from("[");
    for i in 0..1500 {
        text += &format!("{}{{\"id\":{},\"status\":\"in transit\",\"price\":{}.25,", if i > 0 { "," } else { "" }, i, i % 97);
        text += "\"note\":\"leave it at the \\\"side\\\" door, behind the large flower pot\",\"sizes\":[1,2,3,4,5,6],\"fields\":{";
        for field in 0..24 {
            text += &format!("{}\"attribute_{}\":\"value {}\"", if field > 0 { "," } else { "" }, field, i * field);
        }
        text += "}}";
    }
    text + "]"
}

fn count_fields(list: &json::JsonValue, names: &[String]) -> usize {
    let mut count = 0;
    for order in list.members() {
        let fields = &order["fields"];
        for name in names {
            count += fields[name.as_str()].as_str().map_or(0, str::len);
        }
    }
    count
}

fn save(list: &json::JsonValue) {
    let file = std::fs::File::create("/dev/null").unwrap();
    let mut writer = BufWriter::new(file);
    list.write(&mut writer).unwrap();
    writer.flush().unwrap();
}

fn main() {
    let text = orders();
    let names: Vec<String> = (0..24).map(|field| format!("attribute_{}", field)).collect();
    let mut total = 0;
    for _ in 0..14 {
        let list = json::parse(&text).unwrap();
        total += count_fields(&list, &names);
        total += list.dump().len();
        save(&list);
    }
    println!("{}", total);
}
