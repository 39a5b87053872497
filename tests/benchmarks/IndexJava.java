// What javac says of the files named on standard input, as rows of kind, file and symbol or file.
// Each module is compiled by itself, with the others' sources in reach and no class path.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.*;
import java.util.stream.Collectors;
import javax.lang.model.element.*;
import javax.tools.*;

public class IndexJava {
  static final Path ROOT = Path.of("").toAbsolutePath();
  static final Set<String> ROWS = new TreeSet<>();

  public static void main(String[] arguments) throws IOException {
    var paths = new BufferedReader(new InputStreamReader(System.in)).lines()
        .filter(path -> !path.endsWith("module-info.java")).toList();
    var roots = paths.stream().filter(path -> path.contains("src/main/java"))
        .map(path -> path.replaceFirst("(src/main/java[^/]*)/.*", "$1")).distinct().toList();
    var modules = paths.stream().collect(Collectors.groupingBy(p -> p.replaceFirst("(^|/)src/.*", "")));
    var compiler = ToolProvider.getSystemJavaCompiler();
    for (var sources : modules.values()) {
      var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
      files.setLocationFromPaths(StandardLocation.CLASS_PATH, List.of());
      // A module-info.java beside the sources would hide the other modules.
      var manager = new ForwardingJavaFileManager<JavaFileManager>(files) {
        @Override
        public JavaFileObject getJavaFileForInput(Location at, String name, JavaFileObject.Kind kind)
            throws IOException {
          return name.equals("module-info") && at == StandardLocation.SOURCE_PATH
              ? null : super.getJavaFileForInput(at, name, kind);
        }
      };
      files.setLocationFromPaths(StandardLocation.SOURCE_PATH, roots.stream().map(Path::of).toList());
      var options = List.of("-proc:none", "-implicit:none", "-XDshould-stop.ifError=FLOW");
      var task = (JavacTask) compiler.getTask(
          null, manager, problem -> {}, options, null, files.getJavaFileObjectsFromStrings(sources));
      var units = new ArrayList<CompilationUnitTree>();
      task.parse().forEach(units::add);
      // Before the analysis, which adds the members that nobody wrote.
      for (var unit : units) {
        for (var type : unit.getTypeDecls()) symbols(pathOf(unit), type, "", false);
      }
      task.analyze();
      for (var unit : units) new Uses(Trees.instance(task), unit).scan(unit, null);
    }
    ROWS.forEach(System.out::println);
  }

  static String pathOf(CompilationUnitTree unit) {
    return ROOT.relativize(Path.of(unit.getSourceFile().toUri())).toString();
  }

  /** Types, methods, constructors and constants, unless they are private. */
  static void symbols(String path, Tree tree, String owner, boolean inInterface) {
    String name = null;
    if (tree instanceof ClassTree type && isVisible(type.getModifiers())) {
      name = owner + type.getSimpleName();
      boolean isInterface = type.getKind() == Tree.Kind.INTERFACE || type.getKind() == Tree.Kind.ANNOTATION_TYPE;
      for (var member : type.getMembers()) symbols(path, member, name + ".", isInterface);
    } else if (tree instanceof MethodTree method && isVisible(method.getModifiers())) {
      var types = owner.split("\\.");
      name = owner + (method.getReturnType() == null ? types[types.length - 1] : method.getName());
    } else if (tree instanceof VariableTree field && isVisible(field.getModifiers())) {
      boolean isFixed = field.getModifiers().getFlags().containsAll(Set.of(Modifier.STATIC, Modifier.FINAL));
      // The index lists an enum's constants inside its signature.
      if ((isFixed || inInterface) && !field.toString().contains("/*public static final*/")) {
        name = owner + field.getName();
      }
    }
    if (name != null) ROWS.add("symbol\t" + path + "\t" + name);
  }

  static boolean isVisible(ModifiersTree modifiers) {
    return !modifiers.getFlags().contains(Modifier.PRIVATE);
  }

  static class Uses extends TreePathScanner<Void, Void> {
    final Trees trees;
    final String path;
    final Set<String> starred = new HashSet<>();

    Uses(Trees trees, CompilationUnitTree unit) {
      this.trees = trees;
      this.path = pathOf(unit);
    }

    @Override
    public Void visitImport(ImportTree tree, Void nothing) {
      var name = (MemberSelectTree) tree.getQualifiedIdentifier();
      if (name.getIdentifier().contentEquals("*")) starred.add(name.getExpression().toString());
      return super.visitImport(tree, nothing);
    }

    @Override
    public Void visitIdentifier(IdentifierTree tree, Void nothing) {
      var element = trees.getElement(getCurrentPath());
      note(element, element instanceof TypeElement
          && element.getEnclosingElement() instanceof PackageElement home
          && starred.contains(home.getQualifiedName().toString()));
      return null;
    }

    /** A class that is written with its package, in an import or in code, counts as imported. */
    @Override
    public Void visitMemberSelect(MemberSelectTree tree, Void nothing) {
      var element = trees.getElement(getCurrentPath());
      note(element, element instanceof TypeElement type
          && type.getQualifiedName().contentEquals(tree.toString()) && tree.toString().matches("[a-z].*"));
      return super.visitMemberSelect(tree, nothing);
    }

    void note(Element element, boolean isImport) {
      // The analysis writes out the types of a lambda's parameters.
      var at = getCurrentPath();
      if (trees.getSourcePositions().getEndPosition(at.getCompilationUnit(), at.getLeaf()) < 0) return;
      Element top = element;
      while (top != null && !(top.getEnclosingElement() instanceof PackageElement)) top = top.getEnclosingElement();
      var declared = top instanceof TypeElement ? trees.getPath(top) : null;
      if (declared != null) {
        ROWS.add((isImport ? "import\t" : "use\t") + path + "\t" + pathOf(declared.getCompilationUnit()));
      }
    }
  }
}
