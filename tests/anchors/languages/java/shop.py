"""A small Spring application in two Maven modules."""

CORE = "core/src/main/java/com/example/shop"
WEB = "web/src/main/java/com/example/shop"
ORDER, SERVICE = f"{CORE}/model/Order.java", f"{CORE}/service/OrderService.java"
MAPPER, REPOSITORY = f"{CORE}/data/OrderMapper.java", f"{CORE}/data/OrderRepository.java"
POOL, CONTROLLER = f"{CORE}/PoolProperties.java", f"{WEB}/web/OrderController.java"
SETTINGS = "web/src/main/resources/application.yml"


def pom(name, *needs):
    listed = "".join(
        "<dependency><groupId>{}</groupId><artifactId>{}</artifactId></dependency>\n".format(
            *each.split(":")
        )
        for each in needs
    )
    return (
        '<project xmlns="http://maven.apache.org/POM/4.0.0">\n'
        f"<artifactId>{name}</artifactId><dependencies>\n{listed}</dependencies></project>"
    )


FILES = {
    "core/pom.xml": pom("shop-core"),
    "web/pom.xml": pom("shop-web", "com.example:shop-core"),
    SETTINGS: "shop:\n  page-size: 20\n  pool:\n    max-idle: 8\n    unused: 1\n"
    "---\nspring.config.activate.on-profile: prod\nshop:\n  pool:\n    max_idle: 64\n",
    ORDER: """package com.example.shop.model;
import lombok.*;
@Data @Builder @AllArgsConstructor(staticName = "of")
public class Order implements java.io.Serializable {
    private Long id;
    private boolean isPaid;
    private Line line;
    public enum State { OPEN, SHIPPED }
    public record Line(String sku, int count) {}
}
""",
    MAPPER: """package com.example.shop.data;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import com.example.shop.model.Order;
public interface OrderMapper extends BaseMapper<Order> {
    @org.apache.ibatis.annotations.Select("select * from ${table}")
    Order latest(String table);
}
""",
    REPOSITORY: """package com.example.shop.data;
import com.example.shop.model.*;
import org.springframework.data.jpa.repository.JpaRepository;
public interface OrderRepository extends JpaRepository<Order, Long> {
    Order findByLine(Order.Line line);
}
""",
    SERVICE: """package com.example.shop.service;
import com.example.shop.model.Order;
/** Places orders. */
public class OrderService {
    public static final int MAX_LINES = 50;
    public Order place(Order order) { return order; }
    public void cancel(long id) {}
    public void cancel(long id, String... reasons) {}
    public static String label(Order order) { return ""; }
}
""",
    POOL: """package com.example.shop;
import org.springframework.boot.context.properties.ConfigurationProperties;
@ConfigurationProperties(prefix = "shop.pool")
public class PoolProperties {
    private int maxIdle;
}
""",
    CONTROLLER: """package com.example.shop.web;
import static com.example.shop.service.OrderService.label;
import com.example.shop.data.*;
import com.example.shop.model.Order;
import com.example.shop.service.OrderService;
import org.springframework.beans.factory.annotation.Value;
public class OrderController {
    @Value("${shop.pageSize}") private int pageSize;
    private OrderService orders;
    private OrderMapper mapper;
    private OrderRepository repository;
    public String create(Order order) {
        orders.place(order).getLine().sku();
        // More.
        return label(order);
    }
}
""",
}
