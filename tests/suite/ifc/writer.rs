//! Writes small IFC files, a record at a time.

use std::fmt::Write;

/// In metres and radians. `#2` is the origin's placement, `#3` the model's context and `#7` is up.
pub struct Ifc {
    text: String,
    next: u32,
}

pub fn global_id(record: &str) -> String {
    format!("{:0>22}", record.trim_start_matches('#'))
}

impl Ifc {
    pub fn new() -> Self {
        let text = "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');
FILE_NAME('','',(''),(''),'','','');\nFILE_SCHEMA(('IFC4'));\nENDSEC;\nDATA;
#1=IFCCARTESIANPOINT((0.,0.,0.));\n#2=IFCAXIS2PLACEMENT3D(#1,$,$);
#3=IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-5,#2,$);
#4=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.);\n#5=IFCSIUNIT(*,.PLANEANGLEUNIT.,$,.RADIAN.);
#6=IFCUNITASSIGNMENT((#4,#5));\n#7=IFCDIRECTION((0.,0.,1.));
#8=IFCPROJECT('0000000000000000000008',$,'P',$,$,$,$,(#3),#6);\n";
        Self { text: text.into(), next: 9 }
    }

    /// Returns a reference to it. `ID` stands for its GlobalId, and a record in braces is added first.
    pub fn add(&mut self, record: &str) -> String {
        let mut record = record.to_string();
        while let Some(close) = record.find('}') {
            let open = record[..close].rfind('{').unwrap();
            let inner = self.add(&record[open + 1..close]);
            record.replace_range(open..=close, &inner);
        }
        let reference = format!("#{}", self.next);
        let record = record.replace("(ID,", &format!("('{}',", global_id(&reference)));
        writeln!(self.text, "{reference}={record};").unwrap();
        self.next += 1;
        reference
    }

    /// At the origin. `rest` is its attributes after `Representation`.
    pub fn product(&mut self, class: &str, name: &str, shapes: &[String], rest: &str) -> String {
        let shapes = shapes.join(",");
        self.add(&format!(
            "{class}(ID,$,'{name}',$,$,{{IFCLOCALPLACEMENT($,#2)}},{{IFCPRODUCTDEFINITIONSHAPE($,$,({shapes}))}},{rest})"
        ))
    }

    pub fn wall(&mut self, name: &str, items: &str) -> String {
        self.product("IFCWALL", name, &[body(items)], "$,$")
    }

    pub fn finish(&self) -> String {
        format!("{}ENDSEC;\nEND-ISO-10303-21;\n", self.text)
    }
}

pub fn shape(identifier: &str, kind: &str, items: &str) -> String {
    format!("{{IFCSHAPEREPRESENTATION(#3,'{identifier}','{kind}',({items}))}}")
}

pub fn body(items: &str) -> String {
    shape("Body", "SolidModel", items)
}

pub fn point(coordinates: &[f64]) -> String {
    let numbers: Vec<String> = coordinates.iter().map(|at| format!("{at:?}")).collect();
    format!("{{IFCCARTESIANPOINT(({}))}}", numbers.join(","))
}

pub fn placement(at: [f64; 3]) -> String {
    format!("{{IFCAXIS2PLACEMENT3D({},$,$)}}", point(&at))
}

/// Between two corners.
pub fn block([x1, y1, z1, x2, y2, z2]: [f64; 6]) -> String {
    format!(
        "{{IFCEXTRUDEDAREASOLID({{IFCRECTANGLEPROFILEDEF(.AREA.,$,$,{:?},{:?})}},{},#7,{:?})}}",
        x2 - x1,
        y2 - y1,
        placement([(x1 + x2) / 2.0, (y1 + y2) / 2.0, z1]),
        z2 - z1
    )
}
